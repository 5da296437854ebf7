import { commonestLabel, crossValidate, type Labelling, type Predictions } from "./classifier.js";
import { groupBy } from "./sampling.js";

/** Predicts the commonest class among the training rows with the same key, or among all of them for a new key. */
export function lookup(task: Labelling, keys: Int32Array): Predictions {
  return crossValidate(task, ({ train, test }) => {
    const table = new Map<number, number>();
    for (const [key, rows] of groupBy(train, (row) => keys[row]))
      table.set(key, commonestLabel(task, Int32Array.from(rows)));
    const otherwise = commonestLabel(task, train);
    return { predicted: test.map((row) => table.get(keys[row]) ?? otherwise), converged: true };
  });
}
