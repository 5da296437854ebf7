import { InputError } from "../errors.js";
import { counted } from "../progress.js";
import { carriedOver, digestOfRebuilt } from "./edits.js";
import type { Saved } from "./journal.js";
import type { LanguageModel } from "./model.js";
import { checkEndpoint } from "./open-model.js";
import type { GenerateSettings } from "./options.js";
import { type Answer, recordOf, type Task } from "./tasks.js";

/** The saved answers by key. One that this run would not write is an error, since it would be lost or mixed in. */
export function reusable(
  saved: Saved[],
  tasks: Task[],
  model: LanguageModel,
  settings: GenerateSettings,
): Map<string, Answer> {
  const { out, endpointMoved } = settings;
  const wanted = new Set(tasks.map(({ key }) => key));
  const paid = saved.filter(({ generation }) => generation.calls.length > 0);
  const answered = paid.filter(({ response }) => response !== undefined);
  const latest = new Map(paid.map((record) => [record.generation.key, record]));
  const foreign = [...latest.values()].filter(({ generation }) => !wanted.has(generation.key));
  if (foreign.length > 0) {
    throw new InputError(
      `${out} already has ${counted(foreign.length, "answer")} (the first is ${JSON.stringify(foreign[0].id)}) from another ` +
        `model, prompt, problem or setting. Choose another --out, or delete it and any ${out}.journal to start again.`,
    );
  }
  checkEndpoint(
    out,
    paid.map(({ generation }) => generation.endpoint),
    model,
    endpointMoved,
  );
  checkUnedited(saved, tasks, model, settings);
  // The first wins, which is the output's own.
  return new Map(answered.toReversed().map((record) => [record.generation.key, carriedOver(record)]));
}

/** An edit does no harm where the run would write the same, as when the problems have had it too. */
function checkUnedited(
  saved: Saved[],
  tasks: Task[],
  model: LanguageModel,
  settings: GenerateSettings,
): void {
  const taskOf = new Map(tasks.map((task) => [task.key, task]));
  for (const record of saved) {
    const digest = digestOfRebuilt(record);
    if (digest === record.generation.digest) continue;
    const task = taskOf.get(record.generation.key);
    const answer = {
      ...carriedOver(record),
      ...(typeof record.skipped === "string" && { skipped: record.skipped }),
    };
    if (task && recordOf(task, answer, model, settings).generation.digest === digest) continue;
    throw new InputError(
      `${settings.out} has been changed since Stepscope wrote it (first at ${JSON.stringify(record.id)}), and this run ` +
        "would undo that. Make the same change to the problems; or move the file and give it to --reuse, which repeats no call.",
    );
  }
}

/** Those, and the tasks that a finished run could not answer. */
export function settledIn(
  saved: Saved[],
  tasks: Task[],
  model: LanguageModel,
  settings: GenerateSettings,
): Map<string, Answer> {
  const unanswered = saved.flatMap(({ skipped, generation }): [string, Answer][] =>
    typeof skipped === "string" ? [[generation.key, { skipped, generation }]] : [],
  );
  return new Map([...unanswered, ...reusable(saved, tasks, model, settings)]);
}
