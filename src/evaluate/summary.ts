import { groupBy } from "../numerics/sampling.js";
import type { Score } from "./score.js";

/** `correct` out of `n`. The value is null, and never 0, where there was nothing to count. */
export interface Accuracy {
  value: number | null;
  correct: number;
  n: number;
}

export interface Tally {
  records: number;
  /** Of the records that are scored, those whose final answer is right. */
  ans_acc: Accuracy;
  /** Of the records that have code, those whose blocks all ran without an error. Null where nothing was executed. */
  code_acc: Accuracy | null;
  /** The same, of single blocks. */
  block_acc: Accuracy | null;
  unscored: number;
  /** Scored records in which no answer was found; they are wrong. */
  unanswered: number;
  /** Scored records that marked no answer, and were graded on their last number or formula. */
  last_value: number;
  truncated: number;
  without_code: number;
  synthetic: number;
}

export interface FileSummary extends Tally {
  name: string;
  /** The file's name, without its folder. */
  data: string;
  /** The column that `topics` come from. */
  by: string | null;
  /** The topic is null for records that have none. */
  topics: (Tally & { topic: string | null })[];
}

export interface Summary {
  stepscope: string;
  files: FileSummary[];
}

export function tally(scores: readonly Score[]): Tally {
  const count = (test: (score: Score) => boolean): number => scores.filter(test).length;
  const sum = (amount: (score: Score) => number): number =>
    scores.reduce((total, score) => total + amount(score), 0);
  const isExecuted = scores.some((score) => score.blocks_ok !== null);
  const scored = count(({ correct }) => correct !== null);
  const withCode = count(({ blocks }) => blocks > 0);
  const [right, ran] = [count(({ correct }) => correct === true), count(({ code_ok }) => code_ok === true)];
  const [blocks, blocksOk] = [sum((score) => score.blocks), sum((score) => score.blocks_ok ?? 0)];
  return {
    records: scores.length,
    ans_acc: accuracy(right, scored),
    code_acc: isExecuted ? accuracy(ran, withCode) : null,
    block_acc: isExecuted ? accuracy(blocksOk, blocks) : null,
    unscored: scores.length - scored,
    unanswered: count(({ correct, prediction }) => correct !== null && prediction === null),
    last_value: count(({ correct, origin }) => correct !== null && origin === "last-value"),
    truncated: count(({ truncated }) => truncated),
    without_code: scores.length - withCode,
    synthetic: count(({ synthetic }) => synthetic !== false),
  };
}

/** In alphabetical order, with the records that have no topic last. */
export function tallyTopics(scores: readonly Score[]): FileSummary["topics"] {
  return [...groupBy(scores, ({ topic }) => topic)]
    .sort(([a], [b]) => (a === null ? 1 : b === null ? -1 : a.localeCompare(b, "en", { numeric: true })))
    .map(([topic, own]) => ({ topic, ...tally(own) }));
}

/** "84.3% (1,112 of 1,319)". */
export function describeAccuracy(measured: Accuracy | null): string {
  if (measured === null) return "not measured";
  const { value, correct, n } = measured;
  if (value === null) return "none to score";
  return `${(100 * value).toFixed(1)}% (${correct.toLocaleString("en")} of ${n.toLocaleString("en")})`;
}

function accuracy(correct: number, n: number): Accuracy {
  return { value: n === 0 ? null : correct / n, correct, n };
}
