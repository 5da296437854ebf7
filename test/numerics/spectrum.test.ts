import { expect, test } from "vitest";
import { eigenvalues, tridiagonalEigenvalues } from "../../src/numerics/spectrum.js";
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
  // Larger matrices are first reduced to a band. These sizes leave every kind of last panel.
  ...[97, 104, 129, 136, 137, 203].map((n): [string, number[]] => [
    `${n} values`,
    range(n).map((k) => (k % 5) * k - 9),
  ]),
  ["large, of rank 3", range(150).map((k) => (k % 50 === 7 ? k : 0))],
  ["large, of sixteen orders of magnitude", range(161).map((k) => 10 ** (8 - k / 10))],
  ["large and zero", range(100).map(() => 0)],
])("recovers a planted spectrum: %s", async (_, values) => {
  const expected = values.toSorted((a, b) => b - a);
  const error = largestDifference(await eigenvalues(planted(values), values.length), expected);
  expect(error).toBeLessThanOrEqual(1e-13 * expected[0]);
});

test("a matrix large enough for a wider band has its closed form's spectrum", async () => {
  // min(i, j), counted from 1, is the inverse of a second difference.
  const n = 1403;
  const matrix = Float64Array.from({ length: n * n }, (_, at) => 1 + Math.min(at % n, Math.floor(at / n)));
  const expected = range(n).map((k) => 1 / (2 * Math.sin(((2 * k + 1) * Math.PI) / (4 * n + 2))) ** 2);
  expect(largestDifference(await eigenvalues(matrix, n), expected)).toBeLessThan(1e-13 * expected[0]);
});

test.each([3, 120])("reads a diagonal matrix of %i, and leaves it as it was", async (n) => {
  const matrix = Float64Array.from({ length: n * n }, (_, at) => (at % (n + 1) === 0 ? at : 0));
  const before = matrix.slice();
  expect([...(await eigenvalues(matrix, n))]).toEqual(range(n).map((k) => (n - 1 - k) * (n + 1)));
  expect(matrix).toEqual(before);
});

test("refuses NaN and a wrong size", async () => {
  await expect(eigenvalues(Float64Array.of(1, NaN, NaN, 1), 2)).rejects.toThrow("NaN");
  await expect(eigenvalues(new Float64Array(120 * 120).fill(NaN), 120)).rejects.toThrow("NaN");
  await expect(eigenvalues(new Float64Array(5), 2)).rejects.toThrow("not 2 × 2");
});

test.each([1e-200, 1e200])("a second difference times %d has its closed form's spectrum", (scale) => {
  const [diagonal, offDiagonal] = [2, -1].map((value) => new Float64Array(30).fill(value * scale));
  const actual = tridiagonalEigenvalues({ diagonal, offDiagonal }).map((value) => value / scale);
  const expected = range(30).map((k) => 2 + 2 * Math.cos(((k + 1) * Math.PI) / 31));
  expect(largestDifference(actual, expected)).toBeLessThan(1e-13);
});
