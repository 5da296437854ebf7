import { createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { isFileWithin } from "../formats/within.js";

export const MARKER_SITES: readonly string[] = ["step", "step_code"];
export const POOLED_SITES: readonly string[] = ["code_pooled", "image_pooled"];
export const TOKEN_SITES: readonly string[] = ["code_token", "matched_token"];

/** What one row of states is. Imported rows may have only `trace`, and any other columns. */
export interface Row {
  trace: string;
  group: string;
  site?: string | null;
  step?: number | null;
  /** Counted from 0 over prompt and response. */
  token?: number | null;
  token_id?: number | null;
  /** Where the token lies in the response, in UTF-16 units; negative within the prompt, counted from its end. */
  token_start?: number | null;
  token_end?: number | null;
  /** The token; for `code_pooled`, the whole of the code. */
  text?: unknown;
  category?: unknown;
  label?: unknown;
  [column: string]: unknown;
}

/** A trace as the checkpoint read it. Imported stores may have only `trace`. */
export interface StoredTrace {
  trace: string;
  /** The problem as its record gives it, without options. */
  question?: string;
  prompt?: string;
  response?: string;
  ids?: number[];
  labels?: Record<string, unknown>;
  images?: StoredImage[];
}

/** A small PNG copy of one of a trace's pictures, for the report. */
export interface StoredImage {
  /** The step whose code drew it; null for one of the problem's own. */
  step: number | null;
  /** Relative to the store. */
  file: string;
}

export const IMAGE_FILE = /^images\/\w+\.png$/;

/** The traces' pictures that `folder` holds. They are only for show, so they may have been left behind. */
export async function imageFiles(folder: string, traces: readonly StoredTrace[]): Promise<string[]> {
  const files: string[] = [];
  for (const file of new Set(traces.flatMap(({ images = [] }) => images.map((image) => image.file))))
    if (IMAGE_FILE.test(file) && (await isFileWithin(folder, join(folder, file)))) files.push(file);
  return files;
}

/** Each row with its trace's labels. A label named like one of the row's own columns becomes `record.NAME`. */
export function withLabels(rows: readonly Row[], traces: readonly StoredTrace[]): Row[] {
  const labelsOf = new Map(traces.map(({ trace, labels }) => [trace, Object.entries(labels ?? {})]));
  return rows.map((row) => {
    const labels = (labelsOf.get(row.trace) ?? []).map(([name, value]): [string, unknown] => [
      Object.hasOwn(row, name) ? `record.${name}` : name,
      value,
    ]);
    return { ...row, ...Object.fromEntries(labels) };
  });
}

/** One of the store's own JSON Lines files, which was checked before it was written. */
export async function readTable<T>(path: string): Promise<T[]> {
  const values: T[] = [];
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
    values.push(JSON.parse(line) as T);
  }
  return values;
}
