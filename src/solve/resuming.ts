import { InputError } from "../errors.js";
import { counted } from "../progress.js";
import type { Saved } from "./journal.js";
import type { LanguageModel } from "./model.js";
import { checkEndpoint } from "./open-model.js";
import type { GenerateSettings } from "./options.js";
import type { Answer, Task } from "./tasks.js";

/** The saved answers by key. One that this run would not write is an error, since it would be lost or mixed in. */
export function reusable(
  saved: Saved[],
  tasks: Task[],
  model: LanguageModel,
  { out, endpointMoved }: GenerateSettings,
): Map<string, Answer> {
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
  return new Map(
    answered.map(({ response, truncated, generation }) => [
      generation.key,
      { response, truncated, generation },
    ]),
  );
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
