import { describe, expect, test } from "vitest";
import { centre } from "../../src/numerics/centring.js";
import { geometry, scatterSpectrum } from "../../src/numerics/geometry.js";
import { cosine, FIXTURES, loadFixture, makeMatrix, relativeError, roundedCopies } from "./fixtures.js";

describe.each(FIXTURES)("%s", (name) => {
  const { matrix, geometry: expected } = loadFixture(name);

  test("distance, erank and id match NumPy", async () => {
    const actual = await geometry(matrix);
    expect(relativeError(actual.distance, expected.distance)).toBeLessThan(1e-9);
    expect(relativeError(actual.erank, expected.erank)).toBeLessThan(1e-9);
    expect(relativeError(actual.id, expected.id)).toBeLessThan(1e-9);
  });

  test("every eigenvalue within the rank matches NumPy's SVD", async () => {
    const actual = await scatterSpectrum(centre(matrix));
    expect(actual).toHaveLength(expected.spectrum.length);
    const errors = expected.spectrum
      .slice(0, matrix.rows - 1)
      .map((value, k) => relativeError(actual[k], value));
    expect(Math.max(...errors)).toBeLessThan(1e-3);
  });
});

test.each([
  [450, 300],
  [300, 450],
])("%i × %i rows with 250 equal variances have both ranks 250", async (rows, columns) => {
  const { erank, id } = await geometry(
    makeMatrix(rows, columns, (i, j) => (j < 250 ? cosine(rows, j + 1, i) : 7)),
  );
  expect(erank).toBeCloseTo(250, 6);
  expect(id).toBeCloseTo(250, 6);
});

test.each([1e-30, 1, 1e30])("two points at a scale of %d have rank 1", async (scale) => {
  const { distance, erank, id } = await geometry(makeMatrix(2, 2, (i, j) => scale * i * (6 + 2 * j)));
  expect(distance / scale).toBeCloseTo(5, 5);
  expect(erank).toBeCloseTo(1, 9);
  expect(id).toBeCloseTo(1, 9);
});

test.each([
  ["one row", makeMatrix(1, 5, (_, j) => j)],
  ["zeros", makeMatrix(9, 5, () => 0)],
  ["copies", makeMatrix(77, 5, (_, j) => 0.1 + j)],
  ["copies up to rounding", roundedCopies(50, 64)],
])("ranks are undefined for %s", async (_, matrix) => {
  expect(await geometry(matrix)).toEqual({
    distance: 0,
    relativeDistance: 0,
    erank: null,
    id: null,
    topShare: null,
    residualErank: null,
  });
});

test("a spread of a hundred-thousandth of the norm is not taken for rounding", async () => {
  const { distance } = await geometry(makeMatrix(10, 4, (i) => 100_000 + (i % 2 === 0 ? 1 : -1)));
  expect(distance).toBe(2);
});
