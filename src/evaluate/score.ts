import type { BlockResult } from "../sandbox/results.js";
import { spelling } from "../traces/fields.js";
import { findSpans } from "../traces/sites.js";
import type { Trace } from "../traces/trace.js";
import type { Executed } from "../sandbox/executed.js";
import { lettersOf } from "./choices.js";
import {
  type FinalAnswer,
  finalAnswer,
  type Origin,
  printedAnswer,
  referenceAnswer,
} from "./final-answer.js";
import { taggedParts } from "./parts.js";
import { sameAnswer } from "./same-answer.js";
import { topicOf } from "./topics.js";

export type Unscored =
  | "no question or response"
  | "no reference answer"
  | "reference is no option"
  | "program not executed"
  | "skipped by generate";

/** One line of `scores.jsonl`. */
export interface Score {
  /** The name of the record's file. */
  name: string;
  id: string;
  /** The id, with `#n` added for repeated samples. */
  trace: string;
  topic: string | null;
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
}

/** What the records of one file share. */
export interface ScoredFile {
  name: string;
  /** Every `trace` in it. */
  traces: ReadonlySet<string>;
  topicColumn?: string;
  executed?: Executed;
  /** Whether its responses are bare programs. */
  isCode: boolean;
}

/** Predictions are kept whole for grading, and shortened to this in the scores. */
const LONGEST_SHOWN = 2000;

/** What pandas and spreadsheets write for a missing value. "None" is an answer. */
const MISSING = /^(?:nan|n\/a|<na>|null|#[a-z/0]+[!?]?)$/i;

export function scoreTrace(record: Trace, file: ScoredFile): Score {
  const { trace, response = "", answer, options, labels } = record;
  const { blocks } = findSpans(response);
  const results = file.executed?.(trace, blocks);
  const truncated = isTruncated(record);
  const isMissing = answer === undefined || MISSING.test(answer.trim());
  const reference = isMissing ? undefined : referenceAnswer(answer, options);
  const parts = taggedParts(reference ?? "").length || 1;
  const written = finalAnswer(response, { options, parts, truncated, code: blocks });
  // A number in the words that introduce a program is not its result.
  const isIntroduction = written?.origin === "last-value" && !/\d/.test(response.slice(blocks.at(-1)?.end));
  const computed = truncated ? undefined : executedAnswer(results?.at(-1));
  const prediction = isIntroduction ? (computed ?? written) : (written ?? computed);

  const unscored = whyUnscored(record, reference, file);
  const isScored = reference !== undefined && unscored === null;
  const problem = trace.replace(/#\d+$/, "");
  return {
    name: file.name,
    id: file.traces.has(problem) ? problem : trace,
    trace,
    topic: topicOf(record, file.topicColumn),
    prediction: prediction?.text.slice(0, LONGEST_SHOWN) ?? null,
    origin: prediction?.origin ?? null,
    reference: reference ?? null,
    correct: isScored ? prediction !== undefined && sameAnswer(prediction.text, reference, options) : null,
    unscored,
    truncated,
    synthetic: labels.synthetic === "problem" ? "problem" : labels.synthetic === true,
    blocks: blocks.length,
    blocks_ok: results?.filter(({ ok }) => ok).length ?? null,
    code_ok: results?.length ? results.every(({ ok }) => ok) : null,
  };
}

/** As `generate` marks it, as a spreadsheet saves that, or as servers do. */
function isTruncated({ labels }: Trace): boolean {
  return Object.entries(labels).some(([name, value]) =>
    /^(?:truncated=(?:true|1)|finish_reason=length)$/i.test(
      `${spelling(name)}=${JSON.stringify(value).replaceAll('"', "")}`,
    ),
  );
}

function whyUnscored(record: Trace, reference: string | undefined, file: ScoredFile): Unscored | null {
  if (record.question === "" && record.response === undefined) return "no question or response";
  if (record.response === undefined && typeof record.labels.skipped === "string")
    return "skipped by generate";
  if (reference === undefined) return "no reference answer";
  if (!isAmongOptions(reference, record.options)) return "reference is no option";
  return file.isCode && !file.executed ? "program not executed" : null;
}

/** An option's index, which may count from 0 or from 1, would make every right letter wrong. */
function isAmongOptions(reference: string, options: readonly string[]): boolean {
  const couldBeIndex = options.length > 0 && /^\d$/.test(reference) && Number(reference) <= options.length;
  return !couldBeIndex || lettersOf(reference, options).length > 0;
}

function executedAnswer(result: BlockResult | undefined): FinalAnswer | undefined {
  if (!result?.ok) return undefined;
  // `plt.axis("equal")` has a value too.
  const value = result.images.length > 0 && /^\(/.test(result.value ?? "") ? null : result.value;
  const text = printedAnswer(value?.replace(/\s*\n\s*/g, " ") ?? "") ?? printedAnswer(result.stdout);
  return text === undefined ? undefined : { text, origin: "execution" };
}
