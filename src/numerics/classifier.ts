import type { Gram } from "./gram.js";
import { checkIndices, type Matrix } from "./matrix.js";
import { argmax } from "./vector.js";

/** What a cross-validation predicts, and from which rows. */
export interface Labelling {
  /** From 0 to `classes` − 1. */
  labels: Int32Array;
  classes: number;
  /** Each row's fold, from 0. */
  folds: Int32Array;
  /** In place of training on all other folds. A row that none of them tests is predicted as 0. */
  splits?: Split[];
}

/** One cross-validation. */
export interface Task extends Labelling {
  matrix: Matrix;
  /** Of the same rows as `matrix`. */
  gram: Gram;
  seed: number;
}

export interface Predictions {
  /** Each row's class, according to a model trained on the other folds. */
  predicted: Int32Array;
  /** False if any solver stopped at its cap. */
  converged: boolean;
}

export type Classifier = (task: Task) => Predictions;

/** Row numbers, in ascending order. */
export interface Split {
  fold: number;
  train: Int32Array;
  test: Int32Array;
}

/**
 * Predicts the commonest class of all rows; the lowest, where there is a tie. Not that of the training folds, which
 * tends to be rare in the test fold and would put this baseline below chance.
 */
export function majority(task: Labelling): Predictions {
  const commonest = commonestLabel(
    task,
    task.labels.map((_, row) => row),
  );
  return { predicted: task.labels.map(() => commonest), converged: true };
}

export function checkTask({ matrix, gram, labels, classes, folds }: Task): void {
  if ([gram.n, labels.length, folds.length].some((length) => length !== matrix.rows)) {
    throw new RangeError(
      `A task of ${matrix.rows} rows has a Gram matrix of ${gram.n}, ` +
        `${labels.length} labels and ${folds.length} fold numbers.`,
    );
  }
  checkIndices(labels, classes, "Label");
  checkIndices(folds, 2 ** 31, "Fold");
  if (new Set(folds).size < 2) throw new RangeError("Cross-validation needs rows in at least two folds.");
}

export function splitsOf({ folds, splits }: Pick<Labelling, "folds" | "splits">): Split[] {
  const rows = folds.map((_, row) => row);
  return (
    splits ??
    [...new Set(folds)].map((fold) => ({
      fold,
      train: rows.filter((row) => folds[row] !== fold),
      test: rows.filter((row) => folds[row] === fold),
    }))
  );
}

/** Holds out each fold in turn. `predict` answers for the test rows, in their order. */
export function crossValidate(task: Labelling, predict: (split: Split) => Predictions): Predictions {
  const predicted = new Int32Array(task.labels.length);
  let converged = true;
  for (const split of splitsOf(task)) {
    const result = predict(split);
    split.test.forEach((row, i) => (predicted[row] = result.predicted[i]));
    converged &&= result.converged;
  }
  return { predicted, converged };
}

/** The lowest, where there is a tie. */
export function commonestLabel({ labels, classes }: Labelling, rows: Int32Array): number {
  const counts = new Int32Array(classes);
  for (const row of rows) counts[labels[row]]++;
  return argmax(counts);
}

/**
 * For each of `rows`, the first of them with the same values and label. One weighted row can stand for them
 * all.
 */
export function representatives({ gram, labels, classes }: Task, rows: Int32Array): Int32Array {
  const firsts = new Map<number, number>();
  return rows.map((row) => {
    const key = gram.originals[row] * classes + labels[row];
    const first = firsts.get(key) ?? row;
    firsts.set(key, first);
    return first;
  });
}
