import { expect, test } from "vitest";
import { affinities } from "../../src/numerics/affinities.js";
import { gram } from "../../src/numerics/gram.js";
import { Quadtree } from "../../src/numerics/quadtree.js";
import { divergence, tsne } from "../../src/numerics/tsne.js";
import {
  gaussian,
  largestDifference,
  loadFixture,
  makeMatrix,
  range,
  relativeError,
  roundedCopies,
  total,
} from "./fixtures.js";

test.each(["wide", "tall", "fifty-classes"])(
  "%s: diverges within 5 per cent of scikit-learn",
  async (name) => {
    const { matrix, tsne: expected } = loadFixture(name);
    const rows = await gram(matrix);
    const actual = tsne(rows, { seed: 0 })!;
    const theirs = divergence(
      affinities(rows, 30),
      Float64Array.from(expected.x),
      Float64Array.from(expected.y),
    );
    expect(relativeError(actual.divergence, theirs)).toBeLessThan(0.05);
  },
);

// One-sided: scikit-learn's exact method never parts copies of a row, though parting them diverges less.
test("duplicate rows diverge no more than by scikit-learn's exact method", async () => {
  const { matrix, tsne: expected } = loadFixture("tokens");
  const rows = await gram(matrix);
  const theirs = divergence(
    affinities(rows, 30),
    Float64Array.from(expected.x),
    Float64Array.from(expected.y),
  );
  expect(tsne(rows, { seed: 0 })!.divergence).toBeLessThan(theirs);
});

test.each(["wide", "tall"])("%s: P and the divergence are scikit-learn's", async (name) => {
  const { matrix, tsne: expected } = loadFixture(name);
  const p = affinities(await gram(matrix), 30);
  expect(total([...p.values])).toBeCloseTo(0.5, 12);
  const actual = divergence(p, Float64Array.from(expected.x), Float64Array.from(expected.y));
  expect(relativeError(actual, expected.divergence)).toBeLessThan(1e-4);
});

test("the tree's forces are close to the exact sums, with coincident points too", () => {
  const noise = gaussian(1);
  const points = Float64Array.from(range(600), (i) => (i < 100 ? 2 : 10 * noise()));
  const exact = new Float64Array(points.length);
  let normaliser = 0;
  for (let i = 0; i < points.length; i += 2) {
    for (let j = 0; j < points.length; j += 2) {
      const [dx, dy] = [points[i] - points[j], points[i + 1] - points[j + 1]];
      const kernel = i === j ? 0 : 1 / (1 + dx * dx + dy * dy);
      normaliser += kernel;
      exact[i] += kernel * kernel * dx;
      exact[i + 1] += kernel * kernel * dy;
    }
  }
  const forces = new Float64Array(points.length);
  expect(relativeError(new Quadtree(points).repel(forces), normaliser)).toBeLessThan(0.02);
  expect(largestDifference(forces, exact) / Math.max(...exact)).toBeLessThan(0.02);
});

test("three tokens with 150 copies each become three clusters", async () => {
  const { x, y } = tsne(await gram(makeMatrix(450, 8, (i, j) => Math.sin((i % 3) + j * j))), { seed: 0 })!;
  for (const i of range(450)) {
    const distances = range(450).map((j) => (i === j ? Infinity : Math.hypot(x[i] - x[j], y[i] - y[j])));
    expect(distances.indexOf(Math.min(...distances)) % 3).toBe(i % 3);
  }
});

test.each([2, 3, 5, 20])("embeds %i rows", async (n) => {
  const { x, y, divergence } = tsne(await gram(makeMatrix(n, 6, gaussian(n))), { seed: 0 })!;
  expect([...x, ...y].every(Number.isFinite)).toBe(true);
  expect(new Set(x).size).toBe(n);
  expect(divergence).toBeGreaterThan(-1e-9);
});

test("a seed repeats its result, and the scale of the rows does not matter", async () => {
  const line = async (scale: number, seed: number) =>
    tsne(await gram(makeMatrix(40, 1, (i) => scale * i * i)), { seed });
  expect(await line(2 ** 40, 1)).toEqual(await line(1, 1));
  expect(await line(1, 2)).not.toEqual(await line(1, 1));
});

test("is null where all rows are the same, and refuses a perplexity below 1", async () => {
  const constant = await gram(roundedCopies(20, 8));
  expect(tsne(constant, { seed: 0 })).toBeNull();
  expect(() => tsne(constant, { seed: 0, perplexity: 0 })).toThrow("not 0");
});
