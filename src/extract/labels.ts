import { InputError } from "../errors.js";
import { readRows } from "../traces/rows.js";
import type { Trace } from "../traces/trace.js";

/** Adds the columns of a table with a `trace` column, such as `scores.jsonl`, to the traces' labels. */
export async function withLabelsFrom(file: string, traces: readonly Trace[]): Promise<Trace[]> {
  const known = new Set(traces.map(({ trace }) => trace));
  const labelsOf = new Map<string, Record<string, unknown>>();
  for (const { value, written, where } of await readRows(file)) {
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
    if (labelsOf.has(name))
      throw new InputError(`${where}: the trace ${name} is listed twice. Give the labels of one file.`);
    labelsOf.set(name, labels);
  }
  return traces.map((trace) => ({ ...trace, labels: { ...trace.labels, ...labelsOf.get(trace.trace) } }));
}
