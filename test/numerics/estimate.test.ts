import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { average, difference, interval } from "../../src/numerics/estimate.js";
import { halfSplits, jackknife, leaveOuts } from "../../src/numerics/resampling.js";
import { criticalT } from "../../src/numerics/student.js";
import { fixture } from "../support/files.js";
import { gaussian, mean, range, relativeError, standardError } from "./fixtures.js";

const { t } = JSON.parse(readFileSync(fixture("numerics/controls.json"), "utf8"));

test.each<number[]>(t)("t at %f with %i degrees of freedom is SciPy's", (level, freedom, expected) => {
  expect(relativeError(criticalT(level, freedom), expected)).toBeLessThan(1e-9);
});

function jackknifedMean(values: number[], problems: number[]) {
  const replicates = leaveOuts(Int32Array.from(problems)).map((kept) => ({
    value: mean(kept.map((row) => values[row])),
    n: kept.length,
  }));
  return jackknife(mean(values), values.length, replicates);
}

test("the jackknife of a mean is s / √n, and fewer than ten problems have none", () => {
  // The variance of 0 to 9 is 55 / 6.
  expect(standardError(jackknifedMean(range(10), range(10)))).toBeCloseTo(Math.sqrt(55 / 60), 12);
  expect(jackknifedMean(range(18), [...range(9), ...range(9)])).toBeNull();
});

test("with blocks of unequal size, the jackknife's variance of a mean is still about 1 / n", () => {
  const problems = range(10).flatMap((problem) => Array<number>(3 + problem).fill(problem));
  const draw = gaussian("blocks");
  const variances = range(2000).map(() => standardError(jackknifedMean(problems.map(draw), problems)) ** 2);
  expect(relativeError(mean(variances), 1 / problems.length)).toBeLessThan(0.05);
});

test("half-splits give a mean a variance of 1 / n", () => {
  const draw = gaussian("halves");
  const variances = range(200).map(() => {
    const values = range(40).map(draw);
    const statistic = (rows: Int32Array) => mean([...rows].map((row) => values[row]));
    return standardError(halfSplits(mean(values), Int32Array.from(range(40)), statistic)) ** 2;
  });
  expect(relativeError(mean(variances), 1 / 40)).toBeLessThan(0.1);
});

test("errors that two estimates share cancel in their difference and stay in their mean", () => {
  const [first, second] = [0, 5].map((shift) =>
    jackknifedMean(
      range(10).map((x) => x + shift),
      range(10),
    )!,
  );
  const { low, high } = interval(difference(second, first));
  expect(low).toBeCloseTo(5, 10);
  expect(high).toBeCloseTo(5, 10);
  expect(standardError(average([first, second]))).toBeCloseTo(standardError(first), 12);
});
