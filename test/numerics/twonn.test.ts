import { expect, test } from "vitest";
import { gram } from "../../src/numerics/gram.js";
import { selectRows } from "../../src/numerics/matrix.js";
import { seededRandom } from "../../src/numerics/random.js";
import { twoNN, withoutNearDuplicates } from "../../src/numerics/twonn.js";
import { gaussian, makeMatrix, range, relativeError, roundedCopies } from "./fixtures.js";

test.each([1, 2, 4])(
  "a torus of %i dimensions has that many, in twice as many columns",
  async (dimension) => {
    const random = seededRandom("torus", dimension);
    const angles = range(1500 * dimension).map(() => 2 * Math.PI * random());
    const products = await gram(
      makeMatrix(1500, 2 * dimension, (i, j) =>
        (j % 2 ? Math.sin : Math.cos)(angles[i * dimension + (j >> 1)]),
      ),
    );
    expect(relativeError(twoNN(products, Int32Array.from(range(1500))), dimension)).toBeLessThan(0.1);
  },
);

test("copies and near-copies are dropped, and leave the dimension as it was", async () => {
  const draw = gaussian("near");
  const clean = makeMatrix(100, 30, draw);
  const repeated = selectRows(clean, [...range(100), ...range(30)]);
  for (let at = 110 * 30; at < repeated.data.length; at++) repeated.data[at] += 0.01 * draw();
  const products = await gram(repeated);
  const kept = withoutNearDuplicates(products);
  expect([...kept]).toEqual(range(100));
  expect(twoNN(products, kept)).toBeCloseTo(twoNN(await gram(clean), kept)!, 8);
});

test("rows that differ only by rounding have no dimension", async () => {
  const products = await gram(roundedCopies(40, 16));
  expect(twoNN(products, withoutNearDuplicates(products))).toBeNull();
});
