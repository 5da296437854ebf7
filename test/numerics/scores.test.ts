import { expect, test } from "vitest";
import { interval } from "../../src/numerics/estimate.js";
import { score } from "../../src/numerics/scores.js";
import { loadFixture, range, standardError } from "./fixtures.js";

const clustersOf = (of: number[], even = false) => ({
  of: Int32Array.from(of),
  count: Math.max(...of) + 1,
  even,
});
const alone = (count: number) => clustersOf(range(count));

test.each(["binary", "fifty-classes"])("%s: both scores match scikit-learn", (name) => {
  const { labels, knn } = loadFixture(name);
  const clusters = alone(labels.length);
  expect(score(labels, knn.predicted, clusters, false).value).toBeCloseTo(knn.accuracy[0], 12);
  expect(score(labels, knn.predicted, clusters, true).value).toBeCloseTo(knn.balancedAccuracy[0], 12);
});

test("a class that is only ever predicted does not count as a class", () => {
  expect(score([0, 0, 0, 0, 3], [0, 1, 1, 0, 3], alone(5), true).value).toBe(0.75);
});

test("the error of independent rows is √2 times the binomial one, and copies of them add nothing", () => {
  const predicted = range(50).map((row) => Number(row < 10));
  const expected = Math.SQRT2 * Math.sqrt((0.8 * 0.2) / 49);
  const single = score(Array(50).fill(0), predicted, alone(50), false);
  const doubled = score(
    Array(100).fill(0),
    [...predicted, ...predicted],
    clustersOf([...range(50), ...range(50)]),
    false,
  );
  expect(standardError(single)).toBeCloseTo(expected, 12);
  expect(standardError(doubled)).toBeCloseTo(expected, 12);
  expect([single.freedom, doubled.freedom]).toEqual([49, 49]);
});

test("balanced accuracy takes its error and its degrees of freedom mostly from the rare class", () => {
  const labels = range(105).map((row) => Number(row < 5));
  const predicted = range(105).map((row) => Number(row < 3 || row >= 95));
  const estimate = score(labels, predicted, alone(105), true);
  expect(standardError(estimate)).toBeCloseTo(
    (Math.SQRT2 * Math.sqrt((0.6 * 0.4) / 4 + (0.9 * 0.1) / 99)) / 2,
    12,
  );
  expect(estimate.freedom).toBe(4);
});

test("even clusters count once each, however many rows they have", () => {
  const predicted = [0, 0, 0, 0, 0, 0, 1, 1];
  expect(score(Array(8).fill(0), predicted, clustersOf([0, 0, 0, 0, 0, 0, 1, 2], true), false).value).toBe(
    1 / 3,
  );
});

test("a perfect score has about the exact binomial interval, not one of no width", () => {
  const labels = Array(200).fill(0);
  expect(interval(score(labels, labels, alone(200), false)).low).toBeCloseTo(0.025 ** (1 / 200), 3);
});

test("refuses no rows and unequal lengths", () => {
  expect(() => score([], [], alone(0), false)).toThrow("0 predictions");
  expect(() => score([0, 1], [0], alone(2), true)).toThrow("1 predictions against 2 labels");
});
