import { interval } from "../numerics/estimate.js";
import { groupBy } from "../numerics/sampling.js";
import { type Agreement, agreementOf, forEachOf } from "./agreement.js";
import { GRADED_MEASURES, type GradedMeasure, type JudgedKey, type Measure, MEASURES } from "./judged.js";
import type { Score } from "./score.js";
import { meanOf, type Share } from "./shares.js";
import { byTopic, tally } from "./summary.js";

/** A row of GeoMathCode's Table 1. `missing` scores are in no mean. */
export interface JudgedTally extends Record<Measure, Share & { missing: number }> {
  code_acc: Share | null;
  /** Of the five; null unless all were measured. */
  average: number | null;
}

/** One judge's scores of one file. */
export interface JudgedSummary extends JudgedTally {
  model_labelled_by: string;
  topics: (JudgedTally & { topic: string | null })[];
  /** Table 2: of Ans Acc with each other score. */
  correlations: {
    with_rules: Record<GradedMeasure, Agreement>;
    without_rules: Record<GradedMeasure, Agreement> | null;
  };
}

/** Table 3, over all files. `accepted` leaves out the answers that the rules settled, on which judges cannot differ. */
export interface JudgeAgreement extends Record<Measure | "accepted", Agreement> {
  judges: [string, string];
}

/** Table 4, on the problems that both files have scores for. */
export interface CodeAblation {
  with_code: string;
  without_code: string;
  /** Null for Ans Acc by rule. */
  model_labelled_by: string | null;
  measure: "ans_acc" | "text" | "average";
  problems: number;
  means: { with_code: number; without_code: number };
  /** With code, less without: a paired t interval over problems. */
  difference: { value: number; low: number | null; high: number | null };
}

type Reading = (score: Score) => number | null | undefined;

export const readingOf =
  (judge: string, key: JudgedKey): Reading =>
  (score) =>
    score.judged?.[judge]?.[key];

export function summariseJudged(judge: string, scores: readonly Score[], hasTopics: boolean): JudgedSummary {
  const withAnswers = (key: JudgedKey): Agreement =>
    agreementOf(scores, readingOf(judge, "ans_acc"), readingOf(judge, key));
  const isCompared = scores.some((score) => readingOf(judge, "text_without_rules")(score) !== undefined);
  return {
    model_labelled_by: judge,
    ...tallyJudged(judge, scores),
    topics: hasTopics ? byTopic(scores, (own) => tallyJudged(judge, own)) : [],
    correlations: {
      with_rules: forEachOf(GRADED_MEASURES, withAnswers),
      without_rules: isCompared
        ? forEachOf(GRADED_MEASURES, (name) => withAnswers(`${name}_without_rules`))
        : null,
    },
  };
}

function tallyJudged(judge: string, scores: readonly Score[]): JudgedTally {
  const means = forEachOf(MEASURES, (name) => {
    const read = readingOf(judge, name);
    return { ...meanOf(scores, read), missing: scores.filter((score) => read(score) === null).length };
  });
  const { code_acc } = tally(scores);
  const five = [...Object.values(means), code_acc].flatMap((share) => share?.value ?? []);
  return { ...means, code_acc, average: five.length === 5 ? mean(five) : null };
}

export function judgeAgreements(judges: readonly string[], scores: readonly Score[]): JudgeAgreement[] {
  return judges.flatMap((first, index) =>
    judges.slice(index + 1).map((second) => ({
      judges: [first, second] as [string, string],
      ...forEachOf([...MEASURES, "accepted"], (key) =>
        agreementOf(scores, readingOf(first, key), readingOf(second, key)),
      ),
    })),
  );
}

export function codeAblations(
  names: Pick<CodeAblation, "with_code" | "without_code">,
  files: readonly (readonly Score[])[],
  judges: readonly string[],
): CodeAblation[] {
  const readings: [string | null, CodeAblation["measure"], Reading][] = [
    [null, "ans_acc", ({ correct }) => (correct === null ? null : Number(correct))],
  ];
  for (const judge of judges) {
    const [answer, text] = [readingOf(judge, "ans_acc"), readingOf(judge, "text")];
    const average: Reading = (score) => {
      const both = [answer(score) ?? [], text(score) ?? []].flat();
      return both.length === 2 ? mean(both) : null;
    };
    readings.push([judge, "ans_acc", answer], [judge, "text", text], [judge, "average", average]);
  }
  return readings.flatMap(([judge, measure, read]) => {
    const [withCode, without] = files.map((scores) => problemMeans(scores, read));
    const pairs = [...withCode].flatMap(([problem, first]) => {
      const second = without.get(problem);
      return second === undefined ? [] : [{ first, second }];
    });
    if (pairs.length === 0) return [];
    const means = {
      with_code: mean(pairs.map(({ first }) => first)),
      without_code: mean(pairs.map(({ second }) => second)),
    };
    const difference = pairedDifference(pairs.map(({ first, second }) => first - second));
    return [{ ...names, model_labelled_by: judge, measure, problems: pairs.length, means, difference }];
  });
}

function problemMeans(scores: readonly Score[], read: Reading): Map<string, number> {
  const known = scores.filter((score) => typeof read(score) === "number");
  const problems = [...groupBy(known, ({ problem }) => problem)];
  return new Map(
    problems.map(([problem, own]) => [problem, mean(own.flatMap((score) => read(score) ?? []))]),
  );
}

function pairedDifference(gaps: number[]): CodeAblation["difference"] {
  const [value, n] = [mean(gaps), gaps.length];
  if (n < 2) return { value, low: null, high: null };
  const deviations = Float64Array.from(gaps, (gap) => (gap - value) / Math.sqrt(n * (n - 1)));
  const { low, high } = interval({ value, deviations, freedom: n - 1, resolution: 1 / n });
  return { value, low: Math.max(-1, low), high: Math.min(1, high) };
}

function mean(values: readonly number[]): number {
  return values.reduce((a, b) => a + b) / values.length;
}
