import { checkTask, commonestLabel, crossValidate, type Predictions, type Task } from "./classifier.js";
import { nearestNeighbours } from "./neighbours.js";

const NEIGHBOURS = 5;

/** scikit-learn's `KNeighborsClassifier()`. With fewer than five training rows, all of them vote. */
export function knn(task: Task): Predictions {
  checkTask(task);
  return crossValidate(task, ({ train, test }) => {
    const { k, rows } = nearestNeighbours(task.gram, test, train, Math.min(NEIGHBOURS, train.length));
    const predicted = test.map((_, i) => commonestLabel(task, rows.subarray(i * k, (i + 1) * k)));
    return { predicted, converged: true };
  });
}
