import { expect, test } from "vitest";
import { gram } from "../../src/numerics/gram.js";
import { pca } from "../../src/numerics/pca.js";
import { dot } from "../../src/numerics/vector.js";
import {
  cosine,
  FIXTURES,
  largestDifference,
  loadFixture,
  makeMatrix,
  range,
  relativeError,
  roundedCopies,
  total,
} from "./fixtures.js";

const ROWS = 120;

/** Component k has the scores `spreads[k]` times cosine k + 1. */
async function planted(spreads: number[], components: number) {
  const matrix = makeMatrix(ROWS, spreads.length, (i, k) => spreads[k] * cosine(ROWS, k + 1, i));
  return pca(await gram(matrix), components)!;
}

test.each(FIXTURES)("%s: matches scikit-learn, with the largest score positive", async (name) => {
  const { matrix, pca: expected } = loadFixture(name);
  const actual = pca(await gram(matrix), 3)!;
  expected.scores.forEach((scores, k) => {
    const extreme = scores.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
    const signed = scores.map((score) => score * Math.sign(extreme));
    expect(largestDifference(actual.scores[k], signed) / Math.abs(extreme)).toBeLessThan(1e-6);
    expect(relativeError(actual.explained[k], expected.explained[k])).toBeLessThan(1e-6);
  });
});

test("tells apart components whose spreads differ by one part in 10,000", async () => {
  const { scores } = await planted(
    range(80).map((k) => 1 - 1e-4 * k),
    3,
  );
  scores.forEach((actual, k) => {
    const expected = Float64Array.from(range(ROWS), (i) => cosine(ROWS, k + 1, i));
    expect(Math.abs(dot(actual, expected)) / Math.sqrt(dot(actual, actual))).toBeCloseTo(1, 6);
  });
});

test("finds every copy of a repeated eigenvalue", async () => {
  // ±3 on each of three axes and ±1 on a fourth: exact in float32, so the tie is exact too.
  const matrix = makeMatrix(8, 4, (i, j) => (i >> 1 === j ? (-1) ** i * (j < 3 ? 3 : 1) : 0));
  const { scores, explained } = pca(await gram(matrix), 4)!;
  expect(largestDifference(explained, [9 / 28, 9 / 28, 9 / 28, 1 / 28])).toBeLessThan(1e-12);
  expect(dot(scores[0], scores[1])).toBeCloseTo(0, 9);
  expect(dot(scores[1], scores[2])).toBeCloseTo(0, 9);
});

test("rows on a line have one component, and zeros rather than rounding noise after it", async () => {
  const matrix = makeMatrix(60, 30, (i, j) => 5 + Math.sqrt(i) * Math.sin(j));
  const { scores, explained } = pca(await gram(matrix), 3)!;
  expect(explained[0]).toBeCloseTo(1, 9);
  expect(explained.slice(1)).toEqual([0, 0]);
  expect(scores[1]).toEqual(new Float64Array(60));
});

test("more components than rows are padded with zeros", async () => {
  const { scores, explained } = pca(await gram(makeMatrix(3, 5, (i, j) => Math.sin(i * j))), 5)!;
  expect(scores).toHaveLength(5);
  expect(total(explained.slice(0, 2))).toBeCloseTo(1, 12);
  expect(explained.slice(2)).toEqual([0, 0, 0]);
});

test("is null where all rows are the same, and refuses no components", async () => {
  const constant = await gram(roundedCopies(20, 8));
  expect(pca(constant, 2)).toBeNull();
  expect(() => pca(constant, 0)).toThrow("not 0");
});
