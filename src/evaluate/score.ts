import { digestOf } from "../formats/digest.js";
import { spelling } from "../traces/fields.js";
import { isAmong, type Method, tokenCounts, TWO_PATH_METHODS } from "../traces/generation.js";
import { findSpans } from "../traces/sites.js";
import { endsInThinking } from "../traces/thinking.js";
import type { Trace } from "../traces/trace.js";
import type { Executed } from "../sandbox/executed.js";
import { lettersOf } from "./choices.js";
import { type Origin, referenceAnswer } from "./final-answer.js";
import type { Judged } from "./judged.js";
import { taggedParts } from "./parts.js";
import { type PathScores, scorePaths } from "./paths.js";
import { answeringProgram, predictionOf, type Response, resultOf } from "./prediction.js";
import { sameAnswer } from "./same-answer.js";
import { topicOf } from "./topics.js";

export type Unscored =
  | "no question or response"
  | "no reference answer"
  | "reference is no option"
  | "program not executed"
  | "skipped by generate";

/** One line of `scores.jsonl`. */
export interface Score extends Partial<PathScores> {
  /** The name of the record's file. */
  name: string;
  id: string;
  /** The id, with `#n` added for repeated samples. */
  trace: string;
  /** The same for records with the same question, images, options and reference, in any file. */
  problem: string;
  topic: string | null;
  method: Method | null;
  prediction: string | null;
  origin: Origin | null;
  /** The reference answer, reduced to its final value. */
  reference: string | null;
  /** Null where the record is unscored. */
  correct: boolean | null;
  unscored: Unscored | null;
  truncated: boolean;
  /** "problem" where a model wrote the response to a synthetic problem. */
  synthetic: boolean | "problem";
  /** How many Python blocks the response has. */
  blocks: number;
  /** How many of them ran without an error; null where the file was not executed. */
  blocks_ok: number | null;
  /** Whether all of them did; null also where there are none. */
  code_ok: boolean | null;
  /** Where `generate` counted them. */
  calls?: number;
  prompt_tokens?: number | null;
  completion_tokens?: number | null;
  /** Model-labelled scores, by judge. `correct` stays the rules' verdict. */
  judged?: Record<string, Judged>;
}

export interface Graded {
  response: Response;
  score: Score;
}

export interface GradedFile {
  name: string;
  data: string;
  /** The folder that `execute` wrote. */
  executed: string | undefined;
  /** The column of topics. */
  by: string | null;
  graded: Graded[];
}

/** What the records of one file share. */
export interface ScoredFile {
  name: string;
  /** Every `trace` in it. */
  traces: ReadonlySet<string>;
  topicColumn?: string;
  executed?: Executed;
  /** For records that do not say. */
  method?: Method;
  /** Whether its responses are bare programs. */
  isCode: boolean;
}

/** Predictions are kept whole for grading, and shortened to this in the scores. */
const LONGEST_SHOWN = 2000;

/** What pandas and spreadsheets write for a missing value. "None" is an answer. */
const MISSING = /^(?:nan|n\/a|<na>|null|#[a-z/0]+[!?]?)$/i;

export function gradeTrace(record: Trace, file: ScoredFile): Graded {
  const { trace, group, response: text = "", options, labels, generation } = record;
  const { blocks } = findSpans(text);
  const results = file.executed?.(trace, blocks);
  const truncated = isTruncated(record);
  const { reference, unscored: fault } = usableReference(record);
  const parts = taggedParts(reference ?? "").length || 1;
  const method = generation?.method ?? file.method;
  const response = { record, text, method, blocks, results, options, parts, truncated };
  const prediction = endsInThinking(text, generation?.prompt) ? undefined : predictionOf(response);

  const unscored = whyUnscored(response, fault, file);
  const isScored = reference !== undefined && unscored === null;
  const correct = isScored && prediction !== undefined && sameAnswer(prediction.text, reference, options);
  const id = trace.replace(/#\d+$/, "");
  const score: Score = {
    name: file.name,
    id: file.traces.has(id) ? id : trace,
    trace,
    problem: digestOf([group, options, reference]).slice(0, 16),
    topic: topicOf(record, file.topicColumn),
    method: method ?? null,
    prediction: prediction?.text.slice(0, LONGEST_SHOWN) ?? null,
    origin: prediction?.origin ?? null,
    reference: reference ?? null,
    correct: isScored ? correct : null,
    unscored,
    truncated,
    synthetic: labels.synthetic === "problem" ? "problem" : labels.synthetic === true,
    blocks: blocks.length,
    blocks_ok: results?.filter(({ ok }) => ok).length ?? null,
    code_ok: results?.length ? results.every(({ ok }) => ok) : null,
    ...(generation?.calls && { calls: generation.calls.length, ...tokenCounts(generation.calls) }),
    ...(isScored && isAmong(method, TWO_PATH_METHODS) && scorePaths(response, reference, correct)),
  };
  return { response, score };
}

/** A record that is in no file, and whose code has not been through `execute`. */
export function gradeAlone(record: Trace, method: Method): Graded {
  return gradeTrace(record, { name: "", traces: new Set(), method, isCode: false });
}

/** A record's reference as its final value, and why no response can be graded against it, if none can. */
export function usableReference({ answer, options }: Trace): { reference?: string; unscored?: Unscored } {
  if (!answer?.trim() || MISSING.test(answer.trim())) return { unscored: "no reference answer" };
  const reference = referenceAnswer(answer, options);
  return isAmongOptions(reference, options)
    ? { reference }
    : { reference, unscored: "reference is no option" };
}

/** As `generate` marks it, as a spreadsheet saves that, or as servers do. */
export function isTruncated({ labels }: Trace): boolean {
  return Object.entries(labels).some(([name, value]) =>
    /^(?:truncated=(?:true|1)|finish_reason=length)$/i.test(
      `${spelling(name)}=${JSON.stringify(value).replaceAll('"', "")}`,
    ),
  );
}

function whyUnscored(response: Response, fault: Unscored | undefined, file: ScoredFile): Unscored | null {
  const { record } = response;
  if (record.question === "" && record.response === undefined) return "no question or response";
  if (record.response === undefined && typeof record.labels.skipped === "string")
    return "skipped by generate";
  if (fault) return fault;
  const program = answeringProgram(response);
  return (file.isCode && !file.executed) || (program && !resultOf(program, response))
    ? "program not executed"
    : null;
}

/** An option's index, which may count from 0 or from 1, would make every right letter wrong. */
function isAmongOptions(reference: string, options: readonly string[]): boolean {
  const couldBeIndex = options.length > 0 && /^\d$/.test(reference) && Number(reference) <= options.length;
  return !couldBeIndex || lettersOf(reference, options).length > 0;
}
