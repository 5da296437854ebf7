import { InputError } from "../errors.js";
import { Groups, type NewList, repeatable } from "../formats/lists.js";
import { streamRows } from "../traces/rows.js";
import type { Trace } from "../traces/trace.js";

/** Adds the columns of a table with a `trace` column, such as `scores.jsonl`, to the traces' labels. */
export async function withLabelsFrom(
  file: string,
  traces: Iterable<Trace>,
  newList: NewList,
): Promise<Iterable<Trace>> {
  const known = new Set(Array.from(traces, ({ trace }) => trace));
  const labelsOf = new Groups<Record<string, unknown>>(newList);
  for await (const { value, written, where } of streamRows(file, newList)) {
    const column =
      "trace" in value
        ? "trace"
        : (Object.keys(value).find((name) => name.trim().toLowerCase() === "trace") ?? "trace");
    const { [column]: trace, ...labels } = value;
    if (typeof trace !== "string" && typeof trace !== "number")
      throw new InputError(`${where}: the column "trace" is missing.`);
    const name = written?.[column].trim() ?? String(trace);
    if (!known.has(name))
      throw new InputError(`${where}: the records have no trace ${name}. Are these their labels?`);
    if (labelsOf.get(name).length > 0)
      throw new InputError(`${where}: the trace ${name} is listed twice. Give the labels of one file.`);
    labelsOf.add(name, labels);
  }
  return repeatable(function* () {
    for (const trace of traces)
      yield { ...trace, labels: { ...trace.labels, ...labelsOf.get(trace.trace).at(0) } };
  });
}
