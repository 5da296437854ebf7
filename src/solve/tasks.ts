import { dirname, relative } from "node:path";
import { InputError } from "../errors.js";
import { digestOf, digestOfFile } from "../formats/digest.js";
import { seededRandom } from "../numerics/random.js";
import { findFields, spelling } from "../traces/fields.js";
import { isFreeForm, type Method, tokenCounts } from "../traces/generation.js";
import { problemText, withoutPlaceholders } from "../traces/prompt.js";
import type { Trace } from "../traces/trace.js";
import type { Work } from "./attempt.js";
import { digestOfRebuilt } from "./edits.js";
import type { Saved } from "./journal.js";
import { canContinue, DEFINITIONS, type Solution } from "./methods.js";
import type { LanguageModel, Request } from "./model.js";
import type { GenerateSettings } from "./options.js";
import { filled, PROMPTS, readPrompt } from "./prompts.js";

/** One answer to be written. */
export interface Task {
  trace: Trace;
  /** From 1. */
  sample: number;
  method: Method;
  /** Whether its programs are run; undefined for a method that runs none. */
  tool: boolean | undefined;
  iterations: number;
  /** The question and its choices. */
  problem: string;
  /** The opening request. Later ones differ in their text and seed. */
  request: Request;
  /** What sets its calls apart from another task's, beside the text and settings. */
  identity: unknown;
  /** A digest of all that decides the answer. */
  key: string;
}

export function isProblem({ question, images }: Trace): boolean {
  return question.trim() !== "" || images.length > 0;
}

export async function planTasks(
  traces: readonly Trace[],
  model: Pick<LanguageModel, "identity">,
  settings: GenerateSettings,
): Promise<Task[]> {
  const { method, iterations = 4, stop, maxTokens, temperature, topP } = settings;
  const { prompt: usual, unrun } = DEFINITIONS[method];
  const tool = unrun === undefined ? undefined : settings.tool;
  const prompt =
    settings.prompt === undefined ? ((tool ? usual : unrun) ?? usual) : await readPrompt(settings.prompt);
  const flow = isFreeForm(method)
    ? []
    : [method, tool && settings.codeTimeout, iterations, digestOf(PROMPTS)];
  const tasks: Task[] = [];
  for (const trace of traces) {
    // An answer goes on under the prompt that it was begun with.
    const earlier = settings.continue ? trace.generation : undefined;
    const begun = earlier?.method ?? method;
    if (earlier && !canContinue(begun))
      throw new InputError(
        `--continue: trace ${trace.trace} was written with ${begun}, which has further calls or runs code. Generate it afresh.`,
      );
    const images = (earlier ? (earlier.images ?? 0) > 0 : settings.images) ? trace.images : [];
    const contents = await Promise.all(images.map((image) => digestOfFile(image).catch(() => "missing")));
    const problem = problemText(trace);
    for (let sample = 1; sample <= settings.samples; sample++) {
      const request: Request = {
        system: earlier ? earlier.system : (settings.system ?? trace.system),
        user: earlier?.user ?? filled(prompt, problem),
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
      const identity = [contents, trace.trace, sample];
      const key = digestOf([model.identity, { ...request, images: [] }, identity, flow]).slice(0, 32);
      tasks.push({ trace, sample, method: begun, tool, iterations, problem, request, identity, key });
    }
  }
  return tasks;
}

/** What a task adds to its problem: a response, or the reason that it has none, or only its work so far. */
export type Answer = Pick<Saved, "response" | "truncated" | "generation"> & { skipped?: string };

/** The overrides that are recorded. Any other could hold a key. */
const SAMPLING = /^(temperature|top_[pk]|min_p|seed|max_(completion_)?tokens|\w+_penalty|reasoning_effort)$/;

export function answerOf(
  { key, method, tool, request }: Task,
  model: LanguageModel,
  { calls, runs }: Work,
  outcome?: Solution | { skipped: string },
): Answer {
  const images = model.sees ? request.images.length : 0;
  const asked = {
    key,
    endpoint: model.endpoint,
    method,
    tool,
    system: request.system,
    ...(images > 0 ? { user: request.user, images } : { user: withoutPlaceholders(request.user) }),
  };
  const ran = tool === undefined ? {} : { runs };
  if (!outcome || "skipped" in outcome) return { ...outcome, generation: { ...asked, calls, ...ran } };

  const { call, program, choice } = outcome;
  const { user, seed, reasoning, prompt, ids } = call;
  const { temperature, topP, maxTokens } = request;
  const sampling = { temperature, ...(temperature > 0 && { top_p: topP, seed }), max_tokens: maxTokens };
  const sent = Object.fromEntries(
    Object.entries(model.overrides ?? {}).filter(([name]) => SAMPLING.test(name)),
  );
  return {
    response: program?.text ?? call.text,
    truncated: call.truncated && !program,
    generation: {
      ...asked,
      user,
      ...sampling,
      ...sent,
      ...tokenCounts(calls),
      reasoning,
      choice,
      // Only the response's ids are of use, and they are most of a record.
      calls: calls.map((each) => ({ ...each, prompt: undefined, ids: undefined })),
      ...ran,
      prompt,
      ids,
    },
  };
}

/** Labels such as `correct` and `model_answer`, which tell of the response that a record came with. */
const OF_A_RESPONSE = /correct|score|^pred|^model_|^(model|method|skipped|sample)$/i;
/** These would mark a new response as cut off, even where the old one was not read. */
const OF_ITS_END = /^(truncated|finish_reason)$/;

export function staleLabels({ response, generation, labels }: Trace): string[] {
  const isAnswered = response !== undefined || generation !== undefined;
  return Object.keys(labels).filter(
    (name) => OF_ITS_END.test(spelling(name)) || (isAnswered && OF_A_RESPONSE.test(name)),
  );
}

/** Labels that would replace a field of the output, or be read as one: `answer`, after `--field answer=final`. */
function clashingLabels({ labels }: Trace): string[] {
  const fields = findFields([{ value: { question: "", ...labels }, where: "" }], {});
  return [...Object.values(fields).flat(), "model", "method"];
}

/** A problem as it now stands in the input, for a new response to be added to. `images` are its images' paths. */
export function problemRecord(trace: Trace, images: readonly string[]): object {
  const [stale, clashing] = [staleLabels(trace), clashingLabels(trace)];
  const labels = Object.entries(trace.labels)
    .filter(([name]) => !stale.includes(name))
    .map(([name, value]) => [clashing.includes(name) ? `original_${name}` : name, value] as const);
  return {
    id: trace.trace,
    question: trace.question,
    ...(trace.options.length > 0 && { options: trace.options }),
    ...(images.length > 0 && { images }),
    answer: trace.answer,
    ...Object.fromEntries(labels),
    // The problem is still synthetic, but the trace no longer is.
    ...(trace.labels.synthetic === true && { synthetic: "problem" }),
  };
}

/** A line of the output. */
export function recordOf(
  { trace, sample }: Task,
  answer: Answer,
  model: LanguageModel,
  settings: GenerateSettings,
): Saved {
  const record = {
    ...problemRecord(
      trace,
      trace.images.map((image) => relative(dirname(settings.out), image)),
    ),
    model: model.name,
    // A continued answer keeps its prompt.
    method:
      (settings.continue && trace.generation ? trace.labels.method : undefined) ??
      (settings.prompt === undefined ? settings.method : "custom"),
    ...(settings.samples > 1 && { sample }),
    ...answer,
  };
  return { ...record, generation: { ...answer.generation, digest: digestOfRebuilt(record) } };
}
