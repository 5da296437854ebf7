import { expect, test } from "vitest";
import { gram, isConstant, subGram } from "../../src/numerics/gram.js";
import { selectRows, type Matrix } from "../../src/numerics/matrix.js";
import { gaussian, largestDifference, loadFixture, makeMatrix, mean, range } from "./fixtures.js";

function gramByDefinition({ rows, columns, data }: Matrix): number[] {
  const means = range(columns).map((j) => mean(range(rows).map((i) => data[i * columns + j])));
  const centred = range(rows).map((i) => means.map((centre, j) => data[i * columns + j] - centre));
  return centred.flatMap((a) => centred.map((b) => a.reduce((sum, value, j) => sum + value * b[j], 0)));
}

test.each(["wide", "tall-spread", "tall-offset", "tokens"])("%s: matches the definition", async (name) => {
  const { matrix } = loadFixture(name);
  expect(largestDifference((await gram(matrix)).data, gramByDefinition(matrix))).toBeLessThan(1e-5);
});

test("rows too wide for one slab match the definition, in any order and with a duplicate", async () => {
  const noise = gaussian(2);
  const matrix = makeMatrix(70, 33_001, (_, j) => j / 100 + noise());
  const chosen = [...range(70).reverse(), 5];
  const { data, squaredNorms } = await gram(matrix, chosen);
  expect(largestDifference(data, gramByDefinition(selectRows(matrix, chosen)))).toBeLessThan(1e-7);
  const first = matrix.data.subarray(69 * matrix.columns);
  expect(squaredNorms[0]).toBeCloseTo(
    first.reduce((sum, value) => sum + value * value, 0),
    3,
  );
});

test.each(["tall-spread", "tokens"])("%s: a sub-matrix is the Gram matrix of its rows", async (name) => {
  const { matrix } = loadFixture(name);
  const rows = range(150).map((i) => (i * i) % matrix.rows);
  const actual = subGram(await gram(matrix), rows);
  const expected = await gram(selectRows(matrix, rows));
  expect(largestDifference(actual.data, expected.data)).toBeLessThan(1e-5);
  expect(actual.originals).toEqual(expected.originals);
  expect(actual.squaredNorms).toEqual(expected.squaredNorms);
});

test("a constant group stays constant when it is cut from rows that are far larger", async () => {
  const noise = gaussian(0);
  const whole = await gram(makeMatrix(300, 20, (i) => (i % 3 === 0 ? 1e-9 : 1e4 * noise())));
  expect(isConstant(whole)).toBe(false);
  const group = subGram(
    whole,
    range(100).map((i) => 3 * i),
  );
  expect(group.data.every((value) => value === 0)).toBe(true);
  expect(isConstant(group)).toBe(true);
});

test("calls that overlap do not disturb each other", async () => {
  const matrices = ["tall", "binary"].map((name) => loadFixture(name).matrix);
  const together = await Promise.all(matrices.map((matrix) => gram(matrix)));
  for (const [i, matrix] of matrices.entries()) {
    expect(largestDifference(together[i].data, (await gram(matrix)).data)).toBe(0);
  }
});

test.each([NaN, Infinity])("names the place of %d", async (value) => {
  const matrix = makeMatrix(4, 3, (i, j) => (i === 2 && j === 1 ? value : i));
  await expect(gram(matrix)).rejects.toThrow(`Row 2, column 1 holds ${value}.`);
});

test("refuses no rows, a wrong shape and a row that is not there", async () => {
  await expect(gram(makeMatrix(0, 3, () => 0))).rejects.toThrow("0 × 3");
  await expect(gram({ rows: 2, columns: 2, data: new Float32Array(3) })).rejects.toThrow("holds 3 values");
  const whole = await gram(makeMatrix(3, 2, (i) => i));
  expect(() => subGram(whole, [])).toThrow("empty");
  expect(() => subGram(whole, [3])).toThrow("Row 3");
});
