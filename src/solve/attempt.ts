import { digestOf } from "../formats/digest.js";
import { seededRandom } from "../numerics/random.js";
import type { Outcome } from "../sandbox/outcome.js";
import type { Call, ProgramRun } from "../traces/generation.js";
import { withoutPlaceholders } from "../traces/prompt.js";
import { thoughtLength } from "../traces/sections.js";
import { endsInThinking } from "../traces/thinking.js";
import { DEFINITIONS, type Solution, type Solver } from "./methods.js";
import type { LanguageModel } from "./model.js";
import { clipped } from "./programs.js";
import type { Task } from "./tasks.js";

export interface Interpreter {
  /** All about it that decides its results. */
  identity: unknown;
  /** Runs programs in one namespace, and returns what the last did. */
  run(sources: readonly string[]): Promise<Pick<Outcome, "ok" | "stdout" | "value" | "error">>;
}

/** The calls and runs of one answer, in order. */
export interface Work {
  calls: Call[];
  runs: ProgramRun[];
}

export interface Means {
  model: Pick<LanguageModel, "identity" | "sees" | "complete">;
  /** Absent where no code is to be run. */
  interpreter?: Interpreter;
  /** By key: what is already paid for. A run is kept too, since another output would change every later call. */
  known: { calls: ReadonlyMap<string, Call>; runs: ReadonlyMap<string, ProgramRun> };
}

/** Follows a task's method. It fills `work` as it goes, and awaits `save` before it builds on anything new. */
export function attempt(
  task: Task,
  { model, interpreter, known }: Means,
  work: Work,
  save: () => Promise<void>,
): Promise<Solution> {
  const { request: first, identity, method, problem, iterations } = task;
  let isUnsaved = false;
  async function saveIfNew(): Promise<void> {
    if (isUnsaved) await save();
    isUnsaved = false;
  }

  /** A stop string knows nothing of thinking. A model that it stopped there answers again without it, and is cut after. */
  const ask: Solver["ask"] = async (purpose, user, options = {}) => {
    const call = await askOnce(purpose, user, options, true);
    const isInterrupted =
      options.stop !== undefined && !call.truncated && endsInThinking(call.text, call.prompt);
    return isInterrupted ? askOnce(purpose, user, options, false) : call;
  };

  async function askOnce(
    purpose: string,
    user: string,
    { partial, stop }: { partial?: string; stop?: string },
    sendsStop: boolean,
  ): Promise<Call> {
    // By its purpose and not its place, so that the CoT within another method is the very call that `cot` makes.
    const round = work.calls.filter((call) => call.purpose === purpose).length;
    const isSampled = first.temperature > 0;
    const request = {
      ...first,
      user,
      partial: partial ?? (work.calls.length === 0 ? first.partial : ""),
      stop: [...first.stop, ...(stop !== undefined && sendsStop ? [stop] : [])],
      seed: isSampled ? Math.floor(seededRandom("call", first.seed, purpose, round)() * 2 ** 31) : 0,
    };
    const key = digestOf([model.identity, { ...request, images: [] }, identity, purpose]).slice(0, 32);
    // Greedy rounds of CRITIC can repeat a request.
    let call = known.calls.get(key) ?? work.calls.find((earlier) => earlier.key === key);
    if (!call) {
      await saveIfNew();
      const { text, truncated, promptTokens, completionTokens, ...rest } = await model.complete(request);
      // A server may ignore the stop string.
      const from = Math.max(request.partial.length, thoughtLength(text));
      const cut = stop === undefined || endsInThinking(text, rest.prompt) ? -1 : text.indexOf(stop, from);
      call = {
        key,
        purpose,
        user: model.sees && first.images.length > 0 ? user : withoutPlaceholders(user),
        ...(isSampled && { seed: request.seed }),
        text: cut < 0 ? text : text.slice(0, cut),
        truncated: truncated && cut < 0,
        prompt_tokens: promptTokens,
        completion_tokens: completionTokens,
        ...rest,
      };
      isUnsaved = true;
    }
    work.calls.push(call);
    return call;
  }

  const run: Solver["run"] =
    interpreter &&
    (async (source, earlier = []) => {
      const key = digestOf([interpreter.identity, identity, earlier, source]).slice(0, 32);
      let result = known.runs.get(key) ?? work.runs.find((other) => other.key === key);
      if (!result) {
        await saveIfNew();
        const { ok, stdout, value, error } = await interpreter.run([...earlier, source]);
        const shown = {
          stdout: clipped(stdout),
          value: value && clipped(value),
          error: error && clipped(error),
        };
        result = { key, source: digestOf(source), ok, ...shown };
        isUnsaved = true;
      }
      work.runs.push(result);
      return result;
    });

  return DEFINITIONS[method].solve({ problem, opening: first.user, iterations, ask, run });
}
