import type { Row } from "../store/tables.js";

/**
 * A row's value as a class name, or undefined where it has none. `a.b` reaches into a nested field.
 * As text, so that 1 from JSON and "1" from a spreadsheet are one class.
 */
export function cell(row: Row, column: string): string | undefined {
  const found = Object.hasOwn(row, column) ? row[column] : column.split(".").reduce<unknown>(field, row);
  const value: unknown = Array.isArray(found) && found.length <= 1 ? found[0] : found;
  if (value === null || value === undefined) return undefined;
  return (typeof value === "string" ? value.trim() : JSON.stringify(value)) || undefined;
}

function field(owner: unknown, name: string): unknown {
  const has = typeof owner === "object" && owner !== null && Object.hasOwn(owner, name);
  return has ? (owner as Record<string, unknown>)[name] : undefined;
}

export function countProblems(rows: readonly Pick<Row, "group">[]): number {
  return new Set(rows.map(({ group }) => group)).size;
}

/** "2" before "10", whatever the machine's locale. */
export const naturalOrder: (a: string, b: string) => number = new Intl.Collator("en", { numeric: true })
  .compare;

export function distinct(values: readonly string[]): string[] {
  return [...new Set(values)].sort(naturalOrder);
}

/** Each value's rank among the distinct ones, which does not depend on the order of the rows. */
export function numbered(values: readonly string[]): Int32Array {
  const ranks = new Map(distinct(values).map((value, rank) => [value, rank]));
  return Int32Array.from(values, (value) => ranks.get(value) ?? -1);
}
