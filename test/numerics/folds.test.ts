import fc from "fast-check";
import { expect, test } from "vitest";
import { groupedFolds } from "../../src/numerics/folds.js";
import { forest } from "../../src/numerics/forest.js";
import { knn } from "../../src/numerics/knn.js";
import { seededRandom, shuffled } from "../../src/numerics/random.js";
import { svm } from "../../src/numerics/svm.js";
import { accuracy, gaussian, makeMatrix, makeTask, mean, range } from "./fixtures.js";

test("no group is split and no fold is empty", () => {
  const rows = fc.array(fc.tuple(fc.nat(4), fc.nat(30)), { minLength: 5, maxLength: 200 });
  const property = fc.property(rows, fc.integer({ min: 2, max: 5 }), fc.nat(), (pairs, folds, seed) => {
    const groups = pairs.map(([, group]) => group);
    fc.pre(new Set(groups).size >= folds);
    const assignment = groupedFolds(
      pairs.map(([label]) => label),
      groups,
      { folds, seed },
    );
    expect(new Set(assignment)).toEqual(new Set(range(folds)));
    expect(new Set(groups.map((group, row) => `${group} ${assignment[row]}`)).size).toBe(
      new Set(groups).size,
    );
  });
  fc.assert(property, { seed: 0 });
});

test("each class is spread evenly, even one that only five groups have", () => {
  const random = seededRandom("sizes");
  const groups = range(100).flatMap((group) => range(3 + Math.floor(10 * random())).map(() => group));
  const labels = groups.map((group, row) =>
    group % 20 === 0 && group !== groups[row - 1] ? 2 : Number(random() < 0.2),
  );
  const assignment = groupedFolds(labels, groups, { folds: 5, seed: 0 });
  for (const label of range(3)) {
    const counts = range(5).map(
      (fold) => labels.filter((own, row) => own === label && assignment[row] === fold).length,
    );
    for (const count of counts) expect(Math.abs(count / mean(counts) - 1)).toBeLessThan(0.1);
  }
});

test("a seed repeats its folds, and another changes them", () => {
  const make = (seed: number) =>
    groupedFolds(
      range(60).map((i) => i % 2),
      range(60),
      { folds: 5, seed },
    );
  expect(make(1)).toEqual(make(1));
  expect(make(2)).not.toEqual(make(1));
});

test.each([knn, svm, forest].map((classify) => ({ classify, name: classify.name })))(
  "$name finds nothing in a random label for each group, unless groups are split",
  async ({ classify }) => {
    const groups = range(360).map((row) => Math.floor(row / 6));
    const grouped: number[] = [];
    const split: number[] = [];
    for (const seed of range(8)) {
      const noise = gaussian(seed);
      const centres = makeMatrix(60, 144, noise);
      const matrix = makeMatrix(360, 144, (i, j) => centres.data[groups[i] * 144 + j] + 0.3 * noise());
      const groupLabels = shuffled(range(60), seededRandom("labels", seed)).map((group) => group % 2);
      const labels = groups.map((group) => groupLabels[group]);
      const score = async (units: number[]) => {
        const task = await makeTask(matrix, labels, groupedFolds(labels, units, { folds: 5, seed }));
        return accuracy(labels, classify(task).predicted);
      };
      grouped.push(await score(groups));
      split.push(await score(range(360)));
    }
    // 480 groups give a standard error of about 0.025.
    expect(Math.abs(mean(grouped) - 0.5)).toBeLessThan(0.06);
    expect(mean(split)).toBeGreaterThan(0.95);
  },
);

test("refuses too few groups, unequal lengths and a missing label", () => {
  expect(() => groupedFolds([0, 1, 0], [0, 1, 1], { folds: 3, seed: 0 })).toThrow("3 folds of 2 groups");
  expect(() => groupedFolds([0, 1], [0, 1, 2], { folds: 2, seed: 0 })).toThrow("2 labels and 3 groups");
  expect(() => groupedFolds([0, -1], [0, 1], { folds: 2, seed: 0 })).toThrow("Label -1");
});
