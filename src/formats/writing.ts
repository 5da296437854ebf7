import { existsSync } from "node:fs";
import { link, rename } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../errors.js";
import type { Progress } from "../progress.js";
import { digestOfFile } from "./digest.js";
import { checkOutputs, claimFiles, recordedOutputs, recordOutputs, removeOutputs } from "./ownership.js";
import { type Content, UNFINISHED, writeUnfinished } from "./unfinished.js";

export { checkOutputs, claimFiles, type Content, recordedOutputs, removeOutputs, UNFINISHED };

/** Writes under a temporary name and renames, so that `path` never holds part of a file. */
export function writeWhole(path: string, content: Content): Promise<void> {
  return writeUnfinished([[path, content]], ([temporary]) => rename(temporary, path));
}

/** Like `writeWhole`, but a file that is there stays, even one that another run wrote a moment ago. */
export function writeUnlessThere(path: string, content: Content): Promise<void> {
  return writeUnfinished([[path, content]], async ([temporary]) => {
    await link(temporary, path).catch(async (error: unknown) => {
      // FAT and mounted buckets have no hard links.
      if (codeOf(error) !== "EEXIST" && !existsSync(path)) await rename(temporary, path);
    });
  });
}

/**
 * Writes files, keyed by their paths under `folder`. It replaces only files that are as Stepscope wrote them, and by
 * the same `command` where one is named. None is replaced until all are written, so a full disk leaves the old set.
 */
export function writeOutputs(
  folder: string,
  files: Record<string, Content>,
  command?: string,
): Promise<void> {
  return placeOutputs(folder, files, command);
}

/**
 * Like `writeOutputs`, for files that begin a new result: whatever else `command` wrote in `folder` goes first, so that
 * no part of an earlier result is ever found beside this one. What the user has edited stays, and is named.
 */
export function replaceOutputs(
  folder: string,
  files: Record<string, Content>,
  command: string,
  progress: Progress,
): Promise<void> {
  return placeOutputs(folder, files, command, async () => {
    const earlier = (await recordedOutputs(folder, command)).filter((name) => !Object.hasOwn(files, name));
    for (const name of await removeOutputs(folder, earlier, command))
      progress.note(`${join(folder, name)} is not of this result, but stays because it has been edited.`);
  });
}

async function placeOutputs(
  folder: string,
  files: Record<string, Content>,
  command?: string,
  makeWay?: () => Promise<void>,
): Promise<void> {
  const names = Object.keys(files);
  await checkOutputs(folder, names, command);
  const paths = names.map((name) => join(folder, name));
  await writeUnfinished(
    names.map((name, index) => [paths[index], files[name]]),
    async (temporaries) => {
      const written = [];
      for (const [index, name] of names.entries())
        written.push({ name, command, digest: await digestOfFile(temporaries[index]) });
      await recordOutputs(folder, written);
      await makeWay?.();
      for (const [index, path] of paths.entries()) await rename(temporaries[index], path);
    },
  );
}

/** JSON Lines in batches, since a table can outgrow the longest string. */
export function* jsonLines(values: Iterable<unknown>): Iterable<string> {
  let batch = "";
  for (const value of values) {
    batch += `${JSON.stringify(value)}\n`;
    if (batch.length < 2 ** 16) continue;
    yield batch;
    batch = "";
  }
  if (batch !== "") yield batch;
}

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
