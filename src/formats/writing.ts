import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { readJson } from "./schema.js";

export type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<Uint8Array>;

/** The ending of a file that is still being written, or whose writer was killed. */
export const UNFINISHED = ".incomplete";

/** Writes under a temporary name and renames, so that `path` never holds part of a file. */
export async function writeWhole(path: string, content: Content): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = `${path}.${randomUUID().slice(0, 8)}${UNFINISHED}`;
  try {
    await writeFile(temporary, content, { flush: true });
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** JSON Lines in batches, since a table can outgrow the longest string. */
export function* jsonLines(values: readonly unknown[]): Iterable<string> {
  const batch = 256;
  for (let start = 0; start < values.length; start += batch) {
    yield values
      .slice(start, start + batch)
      .map((value) => `${JSON.stringify(value)}\n`)
      .join("");
  }
}

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

const OWN_FILES = ".stepscope-files.json";

/** Records `names` in `folder` as Stepscope's own, and refuses if that would overwrite anyone else's file. */
export async function claimFiles(folder: string, names: string[]): Promise<void> {
  const list = join(folder, OWN_FILES);
  const own = new Set(existsSync(list) ? await readJson(list, z.array(z.string())) : []);
  const foreign = names.find((name) => !own.has(name) && existsSync(join(folder, name)));
  if (foreign !== undefined) {
    throw new InputError(
      `${join(folder, foreign)} was not written by Stepscope. Move it, or choose another --out.`,
    );
  }
  await writeWhole(list, jsonText([...new Set([...own, ...names])]));
}

/** Writes files, keyed by their paths under `folder`, without overwriting any that Stepscope did not write. */
export async function writeOutputs(folder: string, files: Record<string, Content>): Promise<void> {
  await claimFiles(folder, Object.keys(files));
  for (const [name, content] of Object.entries(files)) await writeWhole(join(folder, name), content);
}
