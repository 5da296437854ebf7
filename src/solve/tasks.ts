import { dirname, relative } from "node:path";
import { digestOf, digestOfFile } from "../formats/digest.js";
import { seededRandom } from "../numerics/random.js";
import { findFields } from "../traces/fields.js";
import { problemText, withoutPlaceholders } from "../traces/prompt.js";
import type { Trace } from "../traces/trace.js";
import type { Saved } from "./journal.js";
import { promptFor } from "./methods.js";
import type { LanguageModel, Reply, Request } from "./model.js";
import type { GenerateSettings } from "./options.js";

/** One answer to be written. */
export interface Task {
  trace: Trace;
  /** From 1. */
  sample: number;
  request: Request;
  /** A digest of all that decides the reply. */
  key: string;
}

export async function planTasks(
  traces: readonly Trace[],
  model: LanguageModel,
  settings: GenerateSettings,
): Promise<Task[]> {
  const { stop, maxTokens, temperature, topP } = settings;
  const ask = await promptFor(settings.method, settings.prompt);
  const tasks: Task[] = [];
  for (const trace of traces) {
    // An answer goes on under the prompt that it was begun with.
    const earlier = settings.continue ? trace.generation : undefined;
    const images = (earlier ? (earlier.images ?? 0) > 0 : settings.images) ? trace.images : [];
    const contents = await Promise.all(images.map((image) => digestOfFile(image).catch(() => "missing")));
    for (let sample = 1; sample <= settings.samples; sample++) {
      const request: Request = {
        system: earlier ? earlier.system : (settings.system ?? trace.system),
        user: earlier?.user ?? ask(problemText(trace)),
        images,
        partial: (settings.continue ? trace.response : settings.prefix) ?? "",
        stop,
        maxTokens,
        temperature,
        topP,
        // Its own seed, so that an answer depends neither on its batch nor on the order of the file.
        seed:
          temperature > 0
            ? Math.floor(seededRandom("generate", settings.seed, trace.trace, sample)() * 2 ** 31)
            : 0,
      };
      const key = digestOf([model.identity, { ...request, images: contents }, trace.trace, sample]).slice(
        0,
        32,
      );
      tasks.push({ trace, sample, request, key });
    }
  }
  return tasks;
}

/** What a task adds to its problem: a response, or the reason that it has none. */
export type Answer = Pick<Saved, "response" | "truncated" | "generation"> & { skipped?: string };

/** The overrides that are recorded. Any other could hold a key. */
const SAMPLING = /^(temperature|top_[pk]|min_p|seed|max_(completion_)?tokens|\w+_penalty|reasoning_effort)$/;

export function answerOf(
  { key, request }: Task,
  model: LanguageModel,
  outcome: Reply | { skipped: string },
): Answer {
  const images = model.sees ? request.images.length : 0;
  const asked = {
    key,
    endpoint: model.endpoint,
    system: request.system,
    ...(images > 0 ? { user: request.user, images } : { user: withoutPlaceholders(request.user) }),
  };
  if ("skipped" in outcome) return { ...outcome, generation: asked };
  const { text, truncated, promptTokens, completionTokens, ...rest } = outcome;
  const { temperature, topP, maxTokens, seed } = request;
  const sampling = { temperature, ...(temperature > 0 && { top_p: topP, seed }), max_tokens: maxTokens };
  const sent = Object.fromEntries(
    Object.entries(model.overrides ?? {}).filter(([name]) => SAMPLING.test(name)),
  );
  const usage = { prompt_tokens: promptTokens, completion_tokens: completionTokens };
  return { response: text, truncated, generation: { ...asked, ...sampling, ...sent, ...usage, ...rest } };
}

/** Labels such as `correct` and `model_answer`, which tell of the response that a record came with. */
const OF_A_RESPONSE = /correct|score|^pred|^model_|^(model|method|truncated|skipped|sample)$/i;

export function staleLabels({ response, generation, labels }: Trace): string[] {
  return response === undefined && !generation
    ? []
    : Object.keys(labels).filter((name) => OF_A_RESPONSE.test(name));
}

/** Labels that would replace a field of the output, or be read as one: `answer`, after `--field answer=final`. */
function clashingLabels({ labels }: Trace): string[] {
  const fields = findFields([{ value: { question: "", ...labels }, where: "" }], {});
  return [...Object.values(fields).flat(), "model", "method"];
}

/** A line of the output: the problem as it now stands in the input, and its answer. */
export function recordOf(
  { trace, sample }: Task,
  answer: Answer,
  model: LanguageModel,
  settings: GenerateSettings,
): object {
  const [stale, clashing] = [staleLabels(trace), clashingLabels(trace)];
  const labels = Object.entries(trace.labels)
    .filter(([name]) => !stale.includes(name))
    .map(([name, value]) => [clashing.includes(name) ? `original_${name}` : name, value] as const);
  return {
    id: trace.trace,
    question: trace.question,
    ...(trace.options.length > 0 && { options: trace.options }),
    ...(trace.images.length > 0 && {
      images: trace.images.map((image) => relative(dirname(settings.out), image)),
    }),
    answer: trace.answer,
    ...Object.fromEntries(labels),
    // The problem is still synthetic, but the trace no longer is.
    ...(trace.labels.synthetic === true && { synthetic: "problem" }),
    model: model.name,
    // A continued answer keeps its prompt.
    method:
      (settings.continue && trace.generation ? trace.labels.method : undefined) ??
      (settings.prompt === undefined ? settings.method : "custom"),
    ...(settings.samples > 1 && { sample }),
    ...answer,
  };
}
