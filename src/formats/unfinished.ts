import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { codeOf, InputError } from "../errors.js";
import { checkMark } from "./marks.js";
import { hasEnded, WRITER_TAG, writerTag } from "./writers.js";

export type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<Uint8Array>;

/** The ending of a file that is still being written, or whose writer was killed. */
export const UNFINISHED = ".incomplete";

const TEMPORARY = new RegExp(`[.](${WRITER_TAG})${UNFINISHED}$`);

/** In milliseconds. A file that is being written is touched all the time, and clocks differ by far less. */
const ABANDONED = 86_400_000;

const swept = new Set<string>();

export function isUnfinished(name: string): boolean {
  return TEMPORARY.test(name);
}

/** Writes each file under a temporary name beside its path. `place` gets those names, and what it leaves is removed. */
export async function writeUnfinished(
  files: readonly (readonly [path: string, content: Content])[],
  place: (temporaries: string[]) => Promise<void>,
): Promise<void> {
  const temporaries: string[] = [];
  try {
    for (const [path, content] of files) {
      const temporary = `${path}.${writerTag()}${UNFINISHED}`;
      temporaries.push(temporary);
      await writingTo(path, async () => {
        await sweep(dirname(path));
        await writeFile(temporary, content, { flush: true });
      });
    }
    await checkMark();
    await place(temporaries);
  } finally {
    for (const temporary of temporaries) await rm(temporary, { force: true }).catch(() => undefined);
  }
}

/** Makes the folder of `path` and then writes. The system's own message for a full disk does not say which disk. */
export async function writingTo(path: string, write: () => Promise<void>): Promise<void> {
  await checkMark();
  try {
    await mkdir(dirname(path), { recursive: true });
    await write();
  } catch (error) {
    const code = codeOf(error);
    if (code !== "ENOSPC" && code !== "EDQUOT") throw error;
    throw new InputError(
      `${path} could not be written: ${code === "ENOSPC" ? "its disk is full" : "your quota is used up"}. ` +
        "Free some space and run the command again; finished work is kept.",
    );
  }
}

/** Removes what killed runs left half written, which can be gigabytes. */
async function sweep(folder: string): Promise<void> {
  if (swept.has(resolve(folder))) return;
  swept.add(resolve(folder));
  for (const name of await readdir(folder)) {
    const tag = TEMPORARY.exec(name)?.[1];
    if (tag === undefined) continue;
    const path = join(folder, name);
    const age = Date.now() - ((await stat(path).catch(() => undefined))?.mtimeMs ?? Infinity);
    // In a shared folder it may be another user's.
    if (hasEnded(tag) || age > ABANDONED) await rm(path).catch(() => undefined);
  }
}
