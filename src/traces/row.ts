/** One record of a file, before anything is known of its fields. */
export interface Row {
  /** JSON values. */
  value: Record<string, unknown>;
  /** For messages: the file, and the line or row in it. */
  where: string;
  /** In CSV, the cells before their types were inferred: `1.50` here is `1.5` in `value`. */
  written?: Record<string, string>;
  /** In CSV, whether some number seems to be written like `2,5`. */
  hasDecimalCommas?: boolean;
  /** For a record with a file to itself: its path among the records, its folder, and any `image.png` in that. */
  name?: string;
  folder?: string;
  picture?: string;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

/** A value as a message quotes it. */
export function quote(value: unknown): string {
  const json = JSON.stringify(value ?? null);
  return json.length > 60 ? `${json.slice(0, 60)}…` : json;
}
