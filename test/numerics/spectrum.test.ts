import { expect, test } from "vitest";
import { eigenvalues } from "../../src/numerics/spectrum.js";
import { cosine, largestDifference, range, total } from "./fixtures.js";

/** Q diag(values) Qᵀ for an orthogonal Q. */
function planted(values: number[]): Float64Array {
  const n = values.length;
  const q = range(n).map((i) => range(n).map((k) => cosine(n, k, i)));
  return Float64Array.from(
    q.flatMap((a) => q.map((b) => total(values.map((value, k) => value * a[k] * b[k])))),
  );
}

test.each<[string, number[]]>([
  ["one value", [3]],
  ["two values", [1, 2]],
  ["three values", [1, 5, 2]],
  ["both signs", range(41).map((k) => k - 20)],
  ["repeated values", range(70).map((k) => k % 3)],
  ["rank 1", range(50).map((k) => (k === 7 ? 1 : 0))],
  ["sixteen orders of magnitude", range(67).map((k) => 10 ** (8 - k / 4))],
  ["tiny values", range(20).map((k) => 1e-60 * k)],
  ["zero", [0, 0, 0, 0]],
])("recovers a planted spectrum: %s", (_, values) => {
  const expected = values.toSorted((a, b) => b - a);
  const error = largestDifference(eigenvalues(planted(values), values.length), expected);
  expect(error).toBeLessThanOrEqual(1e-13 * expected[0]);
});

test("reads a diagonal matrix, and leaves it as it was", () => {
  const matrix = Float64Array.of(1, 0, 0, 0, 3, 0, 0, 0, 2);
  expect([...eigenvalues(matrix, 3)]).toEqual([3, 2, 1]);
  expect([...matrix]).toEqual([1, 0, 0, 0, 3, 0, 0, 0, 2]);
});

test("refuses NaN and a wrong size", () => {
  expect(() => eigenvalues(Float64Array.of(1, NaN, NaN, 1), 2)).toThrow("NaN");
  expect(() => eigenvalues(new Float64Array(5), 2)).toThrow("not 2 × 2");
});
