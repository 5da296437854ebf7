import { expect, test } from "vitest";
import { forest } from "../../src/numerics/forest.js";
import { seededRandom } from "../../src/numerics/random.js";
import { rankColumns } from "../../src/numerics/ranks.js";
import { Splitter } from "../../src/numerics/splitter.js";
import {
  accuracy,
  gaussian,
  loadFixture,
  makeMatrix,
  makeTask,
  mean,
  range,
  tasksOf,
  total,
} from "./fixtures.js";

test.each(["tall", "tokens", "binary", "fifty-classes"])(
  "%s: is within two points of scikit-learn",
  async (name) => {
    const fixture = loadFixture(name);
    const expected = mean(fixture.forest.accuracy);
    expect(expected).toBeGreaterThan(mean(fixture.majority.accuracy) + 0.1);
    expect(expected).toBeLessThan(0.9);

    const scores = (await tasksOf(fixture)).map((task) => accuracy(fixture.labels, forest(task).predicted));
    expect(Math.abs(mean(scores) - expected)).toBeLessThan(0.02);
  },
);

test("a seed repeats its predictions, and another changes them", async () => {
  const [task] = await tasksOf(loadFixture("wide"));
  expect(forest(task)).toEqual(forest(task));
  expect(forest({ ...task, seed: 1 })).not.toEqual(forest(task));
});

test("keeps drawing until it finds the one column that is not constant", async () => {
  const labels = range(60).map((row) => row % 3);
  const matrix = makeMatrix(60, 400, (i, j) => (j === 123 ? labels[i] - 1 : 5));
  const task = await makeTask(
    matrix,
    labels,
    range(60).map((row) => row % 5),
  );
  expect([...forest(task).predicted]).toEqual(labels);
});

test("ranks put negative, zero, tiny and huge values in order", () => {
  const values = [3, -1e30, 0, 1e-40, -2, 3, -1e-40, 1e30, -2.5];
  const matrix = makeMatrix(values.length, 1, (i) => values[i]);
  const { ranks, sorted } = rankColumns(matrix);
  expect(sorted).toEqual(matrix.data.toSorted());
  expect([...ranks]).toEqual([6, 0, 4, 5, 2, 7, 3, 8, 1]);
});

test("a split has the least Gini impurity of any threshold", () => {
  for (const seed of range(200)) {
    const random = seededRandom("split", seed);
    const noise = gaussian(seed);
    const classes = 2 + (seed % 3);
    const matrix = makeMatrix(200, 1, () => (seed % 2 === 0 ? noise() : Math.round(3 * noise())));
    const labels = Int32Array.from(range(200), (row) => row % classes);
    const weights = labels.map(() => 1 + Math.floor(4 * random()));
    const node = range(5 + Math.floor(195 * random() ** 2));
    const impurity = (side: number[]): number => {
      const sums = range(classes).map((c) =>
        total(side.map((row) => (labels[row] === c ? weights[row] : 0))),
      );
      return side.length === 0 ? 0 : total(sums) - total(sums.map((sum) => sum * sum)) / total(sums);
    };
    const candidates = node.map((pivot) => {
      const isLeft = (row: number): boolean => matrix.data[row] <= matrix.data[pivot];
      return impurity(node.filter(isLeft)) + impurity(node.filter((row) => !isLeft(row)));
    });

    const splitter = new Splitter(rankColumns(matrix), labels, classes);
    const rows = Int32Array.from(node);
    expect(splitter.find(rows, 0, rows.length, weights, random)).toBe(true);
    const middle = splitter.partition(rows, 0, rows.length);
    const actual = impurity([...rows.subarray(0, middle)]) + impurity([...rows.subarray(middle)]);
    expect(actual).toBeCloseTo(Math.min(...candidates), 9);
  }
});

test("the threshold lies midway between the node's values, whatever other rows lie there", () => {
  const values = [0, 10, 1, 4.9, 5.1, 6];
  const splitter = new Splitter(
    rankColumns(makeMatrix(6, 1, (i) => values[i])),
    Int32Array.of(0, 1, 0, 0, 0, 0),
    2,
  );
  splitter.find(Int32Array.of(0, 1), 0, 2, new Int32Array(6).fill(1), seededRandom("threshold"));
  const others = Int32Array.of(5, 4, 3, 2);
  expect([...others.subarray(0, splitter.partition(others, 0, 4))].toSorted()).toEqual([2, 3]);
});
