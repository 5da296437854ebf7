import { describe, expect, test } from "vitest";
import { majority } from "../../src/numerics/classifier.js";
import { forest } from "../../src/numerics/forest.js";
import { knn } from "../../src/numerics/knn.js";
import { svm } from "../../src/numerics/svm.js";
import { gaussian, makeMatrix, makeTask, range } from "./fixtures.js";

test("the majority baseline is the largest class, even where each training fold has another", async () => {
  const task = await makeTask(makeMatrix(5, 2, gaussian(0)), [1, 1, 1, 0, 0], [0, 0, 0, 1, 1]);
  expect([...majority(task).predicted]).toEqual([1, 1, 1, 1, 1]);
});

describe.each([knn, svm, forest].map((classify) => ({ classify, name: classify.name })))(
  "$name",
  ({ classify }) => {
    const folds = range(40).map((row) => row % 2);

    test("never sees the labels of the fold it predicts, and copes with one training class", async () => {
      const task = await makeTask(
        makeMatrix(40, 4, gaussian(0)),
        folds.map((fold) => 1 + 2 * fold),
        folds,
      );
      expect(classify(task)).toEqual({
        predicted: Int32Array.from(folds, (fold) => 3 - 2 * fold),
        converged: true,
      });
    });

    test("predicts the commonest class where all rows are the same", async () => {
      const labels = range(40).map((row) => (row % 5 === 0 ? 0 : 1));
      const task = await makeTask(
        makeMatrix(40, 4, () => 0.3),
        labels,
        folds,
      );
      expect(classify(task)).toEqual({ predicted: new Int32Array(40).fill(1), converged: true });
    });

    test("copes with one training row", async () => {
      const task = await makeTask(makeMatrix(2, 4, gaussian(0)), [0, 1], [0, 1]);
      expect([...classify(task).predicted]).toEqual([1, 0]);
    });

    test("refuses a task whose parts disagree", async () => {
      const task = await makeTask(makeMatrix(40, 4, gaussian(0)), folds, folds);
      expect(() => classify({ ...task, classes: 1 })).toThrow("Label 1");
      expect(() => classify({ ...task, labels: task.labels.slice(1) })).toThrow("39 labels");
      expect(() => classify({ ...task, folds: new Int32Array(40) })).toThrow("two folds");
    });
  },
);
