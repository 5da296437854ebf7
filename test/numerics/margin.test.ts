import { expect, test } from "vitest";
import { gram } from "../../src/numerics/gram.js";
import { maximiseMargin } from "../../src/numerics/margin.js";
import type { Matrix } from "../../src/numerics/matrix.js";
import { seededRandom } from "../../src/numerics/random.js";
import { loadFixture, makeMatrix, range, total } from "./fixtures.js";

/**
 * Checks the conditions that prove a solution optimal, from the rows themselves rather than their Gram
 * matrix.
 */
async function expectOptimal(matrix: Matrix, signedCosts: number[]): Promise<void> {
  const { rows, columns, data } = matrix;
  const problem = {
    gram: await gram(matrix),
    rows: Int32Array.from(range(rows)),
    signedCosts: Float64Array.from(signedCosts),
  };
  const { coefficients, bias, converged } = maximiseMargin(problem, 50 * rows);
  expect(converged).toBe(true);
  expect(total([...coefficients])).toBeCloseTo(0, 8);

  const centred = range(columns).map((j) => {
    const column = range(rows).map((i) => data[i * columns + j]);
    const centre = total(column) / rows;
    return column.map((value) => value - centre);
  });
  const weights = centred.map((column) => total(column.map((value, i) => value * coefficients[i])));
  const violators = range(rows).filter((i) => {
    const margin =
      Math.sign(signedCosts[i]) * (total(weights.map((weight, j) => weight * centred[j][i])) + bias);
    const share = coefficients[i] / signedCosts[i];
    const feasible = share >= -1e-12 && share <= 1 + 1e-12;
    return !(feasible && (share <= 0 || margin < 1.001) && (share >= 1 || margin > 0.999));
  });
  expect(violators).toEqual([]);
}

test.each(["wide", "wide-spread", "tall", "tall-spread", "tokens", "fifty-classes"])(
  "%s: is optimal",
  async (name) => {
    const { matrix, labels } = loadFixture(name);
    await expectOptimal(
      matrix,
      labels.map((label) => (label % 2 === 0 ? 1 : -1)),
    );
  },
);

test("is optimal on small grids, which are full of ties, duplicates and dependent rows", async () => {
  for (const seed of range(300)) {
    const random = seededRandom("grid", seed);
    const below = (limit: number): number => Math.floor(random() * limit);
    const scale = [0.01, 1, 1000][seed % 3];
    const matrix = makeMatrix(2 + below(60), 1 + below(6), () => scale * below(3));
    const signs = range(matrix.rows).map((i) => (-1) ** (i < 2 ? i : below(2)));
    await expectOptimal(
      matrix,
      signs.map((sign) => sign * (1 + below(3))),
    );
  }
});
