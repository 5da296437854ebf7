import { statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { Appender, linesOf } from "./appending.js";
import { digestOfFile } from "./digest.js";
import { parseOrIgnore } from "./schema.js";
import { isFileWithin } from "./within.js";

/** Only ever appended to, and before the file that a line is about, so that no kill or second run can disown a file. */
export const OWN_FILES = ".stepscope-files.jsonl";

const entrySchema = z.object({
  name: z.string(),
  command: z.string().optional(),
  /** Absent for what is ours whatever it holds. */
  digest: z.string().optional(),
});

type Entry = z.output<typeof entrySchema>;

async function readEntries(folder: string): Promise<Map<string, Entry[]>> {
  const entries = new Map<string, Entry[]>();
  for await (const line of linesOf(join(folder, OWN_FILES))) {
    const entry = parseOrIgnore(entrySchema, line);
    if (entry) entries.set(entry.name, [...(entries.get(entry.name) ?? []), entry]);
  }
  return entries;
}

/** Refuses if `writeOutputs` would refuse these names. Call it before long work. It writes nothing. */
export async function checkOutputs(
  folder: string,
  names: readonly string[],
  command?: string,
): Promise<void> {
  const entries = await readEntries(folder);
  for (const name of names) {
    const path = join(folder, name);
    const objection = await objectionTo(path, entries.get(name) ?? [], command);
    if (objection !== undefined)
      throw new InputError(`${path} ${objection}. Move it, or choose another --out.`);
  }
}

async function objectionTo(path: string, entries: Entry[], command?: string): Promise<string | undefined> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (entries.length === 0) return "was not written by Stepscope";
  if (entries.at(-1)?.digest === undefined) return undefined;
  const digest = stats.isFile() ? await digestOfFile(path) : "";
  const entry = entries.findLast((each) => each.digest === digest);
  if (!entry) return "has been changed since Stepscope wrote it";
  const isAnothers = command !== undefined && entry.command !== undefined && entry.command !== command;
  return isAnothers ? `was written by ${String(entry.command)}, not by ${command}` : undefined;
}

/** The names in `folder` that Stepscope has written or claimed, or those that `command` was the last to write. */
export async function recordedOutputs(folder: string, command?: string): Promise<string[]> {
  return [...(await readEntries(folder))]
    .filter(([, entries]) => command === undefined || entries.at(-1)?.command === command)
    .map(([name]) => name);
}

/** Removes those of `names` that are as `command` wrote them, and returns the others that are there. */
export async function removeOutputs(
  folder: string,
  names: readonly string[],
  command: string,
): Promise<string[]> {
  const entries = await readEntries(folder);
  const left: string[] = [];
  for (const name of names) {
    const path = join(folder, name);
    if (!(await isFileWithin(folder, path))) continue;
    if ((await objectionTo(path, entries.get(name) ?? [], command)) === undefined) await rm(path);
    else left.push(name);
  }
  return left;
}

export async function recordOutputs(folder: string, written: readonly Entry[]): Promise<void> {
  const entries = await readEntries(folder);
  const fresh = written.filter(
    (entry) => JSON.stringify(entries.get(entry.name)?.at(-1)) !== JSON.stringify(entry),
  );
  if (fresh.length > 0) await new Appender(join(folder, OWN_FILES)).append(fresh);
}

/** Takes `names` as Stepscope's own whatever they come to hold, for journals and folders. It refuses anyone else's. */
export async function claimFiles(folder: string, names: readonly string[]): Promise<void> {
  await checkOutputs(folder, names);
  await recordOutputs(
    folder,
    names.map((name) => ({ name })),
  );
}
