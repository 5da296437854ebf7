import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { InputError } from "../errors.js";
import { untilFault } from "../faults.js";
import { alone } from "../formats/alone.js";
import { validate } from "../formats/schema.js";
import { counted, type Progress, silent } from "../progress.js";
import { isDealtTo, parseShare } from "../share.js";
import { tokenCounts } from "../traces/generation.js";
import { readTraces } from "../traces/records.js";
import { describeSkipped } from "../traces/skipped.js";
import type { Skipped } from "../traces/trace.js";
import { attempt, type Means, type Work } from "./attempt.js";
import { openInterpreter } from "./interpreter.js";
import { Journal, type Saved } from "./journal.js";
import { type LanguageModel, Unanswerable } from "./model.js";
import { openModel } from "./open-model.js";
import { type GenerateOptions, generateOptionsSchema, type GenerateSettings } from "./options.js";
import { reusable, settledIn } from "./resuming.js";
import { finishShare, journalOf, readSaved } from "./shares.js";
import { type Answer, answerOf, isProblem, planTasks, recordOf, staleLabels, type Task } from "./tasks.js";

export interface Generation {
  path: string;
  /** Answers written by this call, and taken over from an earlier one. */
  generated: number;
  reused: number;
  /** Of all answers, those that the token limit cut off. */
  truncated: number;
  skipped: Skipped[];
  /** The calls behind all answers, and those of them that this run made. */
  calls: number;
  newCalls: number;
}

/** Has a checkpoint or an endpoint solve each problem, and writes the traces; or finishes doing so. */
export async function generate(options: GenerateOptions, progress: Progress = silent): Promise<Generation> {
  const settings = validate(generateOptionsSchema, options, "generate");
  const { out, shard } = settings;
  const job = `generate for ${basename(out)}`;
  return alone(dirname(out), job, () => generateAll(settings, progress), parseShare(shard));
}

async function generateAll(settings: GenerateSettings, progress: Progress): Promise<Generation> {
  const { data, out } = settings;
  const records = await readTraces(data, settings);
  const traces = records.filter(isProblem);
  const blank = records
    .filter((record) => !isProblem(record))
    .map(({ trace }) => ({ trace, reason: "no question" }));
  const stale = new Set(traces.flatMap(staleLabels));
  if (stale.size > 0)
    progress.note(`Left out labels that describe the earlier responses: ${[...stale].join(", ")}.`);

  const share = parseShare(settings.shard);
  const journal = journalOf(out, share);
  const saved = await readSaved(out);
  const known = await knownWork(saved, settings.reuse);
  const model = await openModel(settings, progress);
  try {
    const tasks = await planTasks(traces, model, settings);
    const answers = reusable(saved, tasks, model, settings);
    const own = tasks.filter((_, index) => isDealtTo(share, index));
    const pending = own.filter(({ key }) => !answers.has(key));
    const reused = own.length - pending.length;
    if (reused > 0) progress.note(`Reusing ${reused} of ${counted(own.length, "answer")} for ${out}.`);

    // Before the first call, so that a machine that cannot run code costs nothing.
    const interpreter = pending.at(0)?.tool
      ? await openInterpreter(settings.codeTimeout, progress)
      : undefined;
    await solveAll(pending, { model, interpreter, known }, progress, async (task, answer) => {
      answers.set(task.key, answer);
      if (answer.skipped === undefined) await journal.append(recordOf(task, answer, model, settings));
    }).finally(() => interpreter?.close());

    const done = own.flatMap((task) =>
      [answers.get(task.key) ?? []].flat().map((answer) => ({ task, answer })),
    );
    const unanswered = done.flatMap(({ task, answer: { skipped: reason } }) =>
      reason === undefined ? [] : [{ trace: task.trace.trace, reason }],
    );
    const skipped = [...blank, ...unanswered];
    if (unanswered.length === tasks.length)
      throw new InputError(`No problem in ${data} was answered. ${describeSkipped(skipped).join(" ")}`);
    const waiting = await finishShare(share, tasks, answers, model, settings);
    if (waiting > 0)
      progress.note(
        `This share is done. ${out} is written when the others' ${counted(waiting, "answer")} are in.`,
      );

    const truncated = done.filter(({ answer }) => answer.truncated).length;
    for (const sentence of describeSkipped(skipped)) progress.note(sentence);
    if (truncated > 0)
      progress.note(
        `The token limit cut off ${truncated} of ${counted(own.length, "answer")}, which are marked truncated.`,
      );
    const calls = done.flatMap(({ answer }) => answer.generation.calls);
    const newCalls = new Set(calls.map(({ key }) => key).filter((key) => !known.calls.has(key))).size;
    const { prompt_tokens: read, completion_tokens: written } = tokenCounts(calls);
    const tokens =
      read === null || written === null
        ? "the server did not count every call's tokens"
        : `${counted(read, "token")} read and ${written.toLocaleString("en")} written`;
    progress.note(`${counted(calls.length, "call")} (${newCalls.toLocaleString("en")} new): ${tokens}.`);
    const generated = pending.length - unanswered.length;
    return { path: out, generated, reused, truncated, skipped, calls: calls.length, newCalls };
  } finally {
    await model.close();
  }
}

/** The places, as shares are dealt them, of the answers that no run has written or skipped. Nothing is asked or written. */
export async function missingAnswers(settings: GenerateSettings, progress: Progress): Promise<number[]> {
  const traces = (await readTraces(settings.data, settings)).filter(isProblem);
  const saved = await readSaved(settings.out);
  const model = await openModel(settings, progress);
  try {
    const tasks = await planTasks(traces, model, settings);
    const settled = settledIn(saved, tasks, model, settings);
    return tasks.flatMap(({ key }, index) => (settled.has(key) ? [] : index));
  } finally {
    await model.close();
  }
}

/** The calls and runs that this output, its journal and the files of `--reuse` hold. */
async function knownWork(saved: Saved[], reuse: readonly string[]): Promise<Means["known"]> {
  const files = [saved];
  for (const file of reuse) {
    if (!existsSync(file)) throw new InputError(`--reuse ${file}: there is no such file.`);
    files.unshift(await new Journal(file).read("Take it out of --reuse."));
  }
  const works = files.flat().map(({ generation }) => generation);
  return {
    calls: new Map(works.flatMap(({ calls }) => calls).map((call) => [call.key, call])),
    runs: new Map(works.flatMap(({ runs = [] }) => runs).map((run) => [run.key, run])),
  };
}

/** After a fault nothing more is asked, but replies that are under way are waited for and kept. */
async function solveAll(
  tasks: Task[],
  means: Means & { model: LanguageModel },
  progress: Progress,
  keep: (task: Task, answer: Answer) => Promise<void>,
): Promise<void> {
  if (tasks.length === 0) return;
  const { model } = means;
  await model.prepare(tasks.map(({ request }) => request));
  const advance = progress.task("Generating", tasks.length, "answers");
  await untilFault(tasks, model.concurrency, async (task, check) => {
    const work: Work = { calls: [], runs: [] };
    const save = (): Promise<void> => keep(task, answerOf(task, model, work)).then(check);
    const outcome = await attempt(task, means, work, save).catch((error: unknown) => {
      if (error instanceof Unanswerable) return { skipped: error.message };
      throw error;
    });
    await keep(task, answerOf(task, model, work, outcome));
    advance(1);
  });
}
