/** A table of results as text, for the page and for LaTeX. */
export interface Table {
  /** The stem of its file. */
  name: string;
  title: string;
  /** How to read it, and its caveats. */
  notes: string[];
  columns: string[];
  rows: string[][];
  /** The columns that hold sentences, which must wrap. */
  prose?: number[];
}

/** With a true minus sign, and no sign on a zero. */
export function decimal(value: number, digits: number): string {
  return value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
}

/** "0.82 [0.79, 0.85]" */
export function withInterval(
  value: number | null,
  { low, high }: { low: number | null; high: number | null },
  digits: number,
): string {
  if (value === null) return "—";
  const interval =
    low === null || high === null ? "" : ` [${decimal(low, digits)}, ${decimal(high, digits)}]`;
  return decimal(value, digits) + interval;
}
