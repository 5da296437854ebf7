import { expect, test } from "vitest";
import { kappa, pearson, spearman } from "../../src/numerics/correlation.js";
import { fixture, readLines } from "../support/files.js";

// From reference/correlations.py.
test.each(readLines(fixture("correlations.jsonl")))(
  "case %# matches SciPy and scikit-learn, with ties",
  (expected) => {
    const { x, y } = expected as Record<string, number[]>;
    const passes = (scores: number[]) =>
      scores.map((score) => score * scores.length > scores.reduce((a, b) => a + b));
    expect(pearson(x, y)).toBeCloseTo(expected.pearson, 12);
    expect(spearman(x, y)).toBeCloseTo(expected.spearman, 12);
    expect(kappa(passes(x), passes(y))).toBeCloseTo(expected.kappa, 12);
  },
);

test("a score that does not vary has no correlation, even where its mean rounds", () => {
  expect([pearson([0.1, 0.1, 0.1], [1, 2, 3]), spearman([1, 2], [5, 5]), pearson([], [])]).toEqual([
    null,
    null,
    null,
  ]);
  expect([kappa([true, true], [true, true]), kappa([], [])]).toEqual([null, null]);
});
