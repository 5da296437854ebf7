import { readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { isDealtTo, type Share } from "../share.js";
import { Journal, type Saved } from "./journal.js";
import type { LanguageModel } from "./model.js";
import type { GenerateSettings } from "./options.js";
import { reusable, settledIn } from "./resuming.js";
import { type Answer, recordOf, type Task } from "./tasks.js";

/** Each share of an output has a file and a journal of its own, since appending from several machines is not safe. */
export function journalOf(out: string, { index, count }: Share): Journal {
  return new Journal(count > 1 ? join(`${out}.shares`, `${index}-of-${count}.jsonl`) : out);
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

/**
 * Writes a share's `answers`, and the whole output if the other shares are in too. Returns how many answers it
 * still waits for.
 */
export async function finishShare(
  share: Share,
  tasks: Task[],
  answers: ReadonlyMap<string, Answer>,
  model: LanguageModel,
  settings: GenerateSettings,
): Promise<number> {
  const { out } = settings;
  const linesOf = (some: Task[], known: ReadonlyMap<string, Answer>): object[] =>
    some.flatMap((task) => {
      const answer = known.get(task.key);
      return answer ? recordOf(task, answer, model, settings) : [];
    });
  if (share.count > 1) {
    await journalOf(out, share).finish(
      linesOf(
        tasks.filter((_, index) => isDealtTo(share, index)),
        answers,
      ),
    );
  }
  // Read after that is written, so that of two shares that end together at least one sees the other. The output may
  // also have been edited since the run began.
  const saved = await readSaved(out);
  const all = new Map([
    ...settledIn(saved, tasks, model, settings),
    ...answers,
    ...reusable(saved, tasks, model, settings),
  ]);
  const lines = linesOf(tasks, all);
  if (lines.length === tasks.length) await finishOutput(out, lines);
  return tasks.length - lines.length;
}

/** Writes the whole output, which then stands for its shares. */
async function finishOutput(out: string, records: readonly object[]): Promise<void> {
  await new Journal(out).finish(records);
  for (const file of await shareFiles(out))
    await Promise.all([file, `${file}.journal`].map((path) => rm(path, { force: true })));
  await rmdir(`${out}.shares`).catch(() => undefined);
}
