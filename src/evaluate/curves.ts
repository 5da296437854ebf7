import { groupBy } from "../numerics/sampling.js";
import { sameAnswer } from "./same-answer.js";
import type { Graded } from "./score.js";
import { type Share, shareOf } from "./shares.js";
import { majorityAtK, passAtK, sampleCount, type Votes } from "./votes.js";

/** A mean over problems, of which there are `n`. */
export interface Point extends Share {
  k: number;
}

export interface Curves {
  /** A problem's samples. k stops at the least, so that every point is of the same problems. */
  samples: { least: number; most: number };
  pass_at_k: Point[];
  maj_at_k: Point[];
}

/** CoT against PAL, with k samples of each, on the problems that both files have. */
export interface Complementarity {
  cot: string;
  pal: string;
  curves: Record<"cot" | "pal" | "union" | "intersection" | "symmetric_difference", Point[]>;
}

/** The exact vote takes time that grows with the cube of k. */
const MOST_VOTERS = 128;

/** Each problem's votes, of the records that are scored. */
export function votesOf(graded: readonly Graded[]): Map<string, Votes> {
  const scored = graded.filter(({ score }) => score.correct !== null);
  const problems = [...groupBy(scored, ({ score }) => score.problem)].map(([problem, samples]) => {
    const { options } = samples[0].response;
    const right = samples.filter(({ score }) => score.correct).length;
    const answers = samples.flatMap(({ score }) => (score.correct ? [] : (score.prediction ?? [])));
    // Without a right answer no vote can be won, however the wrong ones fall.
    const wrong = right === 0 ? [answers.length] : classSizes(answers, options);
    return [problem, { right, wrong, blank: samples.length - right - answers.length }] as const;
  });
  return new Map(problems);
}

function classSizes(answers: string[], options: readonly string[]): number[] {
  const classes: { answer: string; size: number }[] = [];
  for (const [answer, { length }] of groupBy(answers, (each) => each)) {
    const same = classes.find(
      (other) => sameAnswer(answer, other.answer, options) || sameAnswer(other.answer, answer, options),
    );
    if (same) same.size += length;
    else classes.push({ answer, size: length });
  }
  return classes.map(({ size }) => size);
}

export function curvesOf(votes: ReadonlyMap<string, Votes>): Curves | null {
  const problems = [...votes.values()];
  if (problems.length === 0) return null;
  const counts = [...new Set(problems.map(sampleCount))];
  const least = Math.min(...counts);
  const majorities = problems.map((own) => majorityAtK(own, Math.min(least, MOST_VOTERS)));
  return {
    samples: { least, most: Math.max(...counts) },
    pass_at_k: curve(problems, least, passAtK),
    maj_at_k: curve(majorities, least, (own, k) => own[k], MOST_VOTERS),
  };
}

/** The two methods' samples are independent, so the products of their unbiased estimates are unbiased too. */
export function complementarityOf(
  cot: ReadonlyMap<string, Votes>,
  pal: ReadonlyMap<string, Votes>,
): Complementarity["curves"] | undefined {
  const pairs = [...cot].flatMap(([problem, words]) => {
    const code = pal.get(problem);
    return code ? [[words, code]] : [];
  });
  if (pairs.length === 0) return undefined;
  const least = Math.min(...new Set(pairs.flat().map(sampleCount)));
  const of = (combine: (words: number, code: number) => number): Point[] =>
    curve(pairs, least, ([words, code], k) => combine(passAtK(words, k), passAtK(code, k)));
  return {
    cot: of((words) => words),
    pal: of((_, code) => code),
    union: of((words, code) => 1 - (1 - words) * (1 - code)),
    intersection: of((words, code) => words * code),
    symmetric_difference: of((words, code) => words * (1 - code) + code * (1 - words)),
  };
}

/** At every k up to 16, then at powers of two, and at the last. */
function curve<Problem>(
  problems: readonly Problem[],
  samples: number,
  estimate: (problem: Problem, k: number) => number,
  limit = samples,
): Point[] {
  const last = Math.min(samples, limit);
  const ks = Array.from({ length: last }, (_, index) => index + 1).filter(
    (k) => k <= 16 || k === last || Number.isInteger(Math.log2(k)),
  );
  return ks.map((k) => {
    // An estimate is a mean over subsets, and so at least as steady as one over samples / k disjoint ones.
    const n = samples / k;
    const share = shareOf(problems.map((problem) => ({ sum: n * estimate(problem, k), n })));
    return { k, ...share, n: problems.length };
  });
}
