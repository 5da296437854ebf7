import { groupBy } from "../numerics/sampling.js";
import type { Method } from "../traces/generation.js";
import type { Complementarity, Curves } from "./curves.js";
import type { CodeAblation, JudgeAgreement, JudgedSummary } from "./judged-summary.js";
import type { PathSummary } from "./outcomes.js";
import type { RaterAgreement } from "./ratings.js";
import type { Score } from "./score.js";
import { type Accuracy, accuracyOf, clustersOf, meanOf, type Share, shareOf } from "./shares.js";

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

/** Means for one answer. A count is null if any answer lacks it. */
export type Cost = Record<"calls" | "prompt_tokens" | "completion_tokens", number | null>;

export interface FileSummary extends Tally {
  name: string;
  /** The file's name, without its folder. */
  data: string;
  /** Each is null unless all records agree on it. */
  model: string | null;
  method: Method | null;
  tool: boolean | null;
  cost: Cost | null;
  curves: Curves | null;
  paths: PathSummary | null;
  /** Alongside the summary's `judges`. */
  judged: JudgedSummary[];
  /** The column that `topics` come from. */
  by: string | null;
  /** The topic is null for records that have none. */
  topics: (Tally & { topic: string | null })[];
}

export interface Summary {
  stepscope: string;
  files: FileSummary[];
  complementarity: Complementarity[];
  code_ablations: CodeAblation[];
  judges: string[];
  judge_agreement: JudgeAgreement[];
  rater_agreement: RaterAgreement[];
}

export function tally(scores: readonly Score[]): Tally {
  const count = (test: (score: Score) => boolean): number => scores.filter(test).length;
  const isExecuted = scores.some((score) => score.blocks_ok !== null);
  const scored = count(({ correct }) => correct !== null);
  const withCode = count(({ blocks }) => blocks > 0);
  const blocks = clustersOf(scores, (score) =>
    Array.from({ length: score.blocks }, (_, index) => Number(index < (score.blocks_ok ?? 0))),
  );
  return {
    records: scores.length,
    ans_acc: accuracyOf(meanOf(scores, ({ correct }) => correct)),
    code_acc: isExecuted ? accuracyOf(meanOf(scores, ({ code_ok }) => code_ok)) : null,
    block_acc: isExecuted ? accuracyOf(shareOf(blocks)) : null,
    unscored: scores.length - scored,
    unanswered: count(({ correct, prediction }) => correct !== null && prediction === null),
    last_value: count(({ correct, origin }) => correct !== null && origin === "last-value"),
    truncated: count(({ truncated }) => truncated),
    without_code: scores.length - withCode,
    synthetic: count(({ synthetic }) => synthetic !== false),
  };
}

/** In alphabetical order, with the records that have no topic last. */
export function byTopic<Totals>(
  scores: readonly Score[],
  total: (own: Score[]) => Totals,
): (Totals & { topic: string | null })[] {
  return [...groupBy(scores, ({ topic }) => topic)]
    .sort(([a], [b]) => (a === null ? 1 : b === null ? -1 : a.localeCompare(b, "en", { numeric: true })))
    .map(([topic, own]) => ({ topic, ...total(own) }));
}

/** Null where no record says what it cost. */
export function costOf(scores: readonly Score[]): Cost | null {
  const known = scores.filter(
    ({ calls, unscored }) => calls !== undefined && unscored !== "skipped by generate",
  );
  if (known.length === 0) return null;
  const mean = (name: keyof Cost): number | null => {
    const counts = known.flatMap((score) => score[name] ?? []);
    return counts.length < known.length ? null : counts.reduce((a, b) => a + b) / known.length;
  };
  return {
    calls: mean("calls"),
    prompt_tokens: mean("prompt_tokens"),
    completion_tokens: mean("completion_tokens"),
  };
}

export function titleOf({
  name,
  synthetic,
  records,
}: Pick<FileSummary, "name" | "synthetic" | "records">): string {
  return synthetic === 0 ? name : `${name} (${synthetic < records ? "partly " : ""}synthetic)`;
}

/** "84.3% (1,112 of 1,319)", or "84.3% [82.2, 86.2] (1,112 of 1,319)". */
export function describeAccuracy(measured: Accuracy | null, hasInterval = false): string {
  if (measured === null) return "not measured";
  const { value, correct, n } = measured;
  if (value === null) return "none to score";
  const share = describeShare(hasInterval ? measured : { value, low: null, high: null });
  return `${share} (${correct.toLocaleString("en")} of ${n.toLocaleString("en")})`;
}

/** "84.3% [82.2, 86.2]". */
export function describeShare(share: Omit<Share, "n"> | undefined): string {
  const { value = null, low = null, high = null } = share ?? {};
  if (value === null) return "—";
  const percent = (number: number): string => (100 * number).toFixed(1);
  return `${percent(value)}%${low === null || high === null ? "" : ` [${percent(low)}, ${percent(high)}]`}`;
}
