import { readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { Share } from "../share.js";
import { Journal, type Saved } from "./journal.js";

/** Each share of an output has a file and a journal of its own, since appending from several machines is not safe. */
export function sharePath(out: string, { index, count }: Share): string {
  return join(`${out}.shares`, `${index}-of-${count}.jsonl`);
}

async function shareFiles(out: string): Promise<string[]> {
  const names = await readdir(`${out}.shares`).catch(() => []);
  const files = names.flatMap((name) => /^\d+-of-\d+\.jsonl(?=(\.journal)?$)/.exec(name)?.[0] ?? []);
  return [...new Set(files)].sort().map((name) => join(`${out}.shares`, name));
}

/** All that any run has saved for an output, however it was divided. */
export async function readSaved(out: string): Promise<Saved[]> {
  const shares: Saved[][] = [];
  for (const file of await shareFiles(out)) shares.push(await new Journal(file).read());
  // Read last, since shares vanish only once the output holds them.
  return [await new Journal(out).read(), ...shares].flat();
}

/** Writes the whole output, which then stands for its shares. */
export async function finishOutput(out: string, records: readonly object[]): Promise<void> {
  await new Journal(out).finish(records);
  for (const file of await shareFiles(out))
    await Promise.all([file, `${file}.journal`].map((path) => rm(path, { force: true })));
  await rmdir(`${out}.shares`).catch(() => undefined);
}
