import { InputError } from "../errors.js";
import { spelling } from "../traces/fields.js";
import { quote } from "../traces/row.js";
import type { Trace } from "../traces/trace.js";

const USUAL_COLUMNS = ["topic", "subject", "knowledge", "category", "type"];

/** The column that a file's scores are broken down by, if it has one. */
export function topicColumn(
  traces: readonly Trace[],
  by: string | undefined,
  file: string,
): string | undefined {
  const columns = [...new Set(traces.flatMap(({ labels }) => Object.keys(labels)))];
  const column = (by === undefined ? USUAL_COLUMNS : [by])
    .map((wanted) => columns.find((name) => spelling(name) === spelling(wanted)))
    .find((name) => name !== undefined);
  if (by !== undefined && column === undefined) {
    throw new InputError(
      `--by ${by}: no record of ${file} has that column. Its columns are: ${columns.map(quote).join(", ") || "none"}.`,
    );
  }
  return column;
}

export function topicOf({ labels }: Trace, column: string | undefined): string | null {
  const label = column === undefined ? undefined : labels[column];
  if (label === undefined) return null;
  return typeof label === "string" ? label.trim() || null : JSON.stringify(label);
}
