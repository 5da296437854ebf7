import { isRoundingNoise } from "./centring.js";
import type { Split, Task } from "./classifier.js";
import { gram } from "./gram.js";
import { type Matrix, selectRows } from "./matrix.js";

/** The training rows of `split` and then its test rows, z-scored as scikit-learn's `StandardScaler` would. */
export async function standardisedSplit(
  matrix: Matrix,
  { fold, train, test }: Split,
): Promise<Pick<Task, "matrix" | "gram" | "folds" | "splits">> {
  const scaled = selectRows(matrix, [...train, ...test]);
  standardise(scaled, train.length);
  const places = Int32Array.from({ length: scaled.rows }, (_, place) => place);
  return {
    matrix: scaled,
    gram: await gram(scaled),
    folds: places.map((place) => (place < train.length ? 0 : 1)),
    splits: [{ fold, train: places.slice(0, train.length), test: places.slice(train.length) }],
  };
}

/** In place, by the first `fitted` rows. A column that is constant in them is not scaled: that would inflate rounding. */
function standardise({ rows, columns, data }: Matrix, fitted: number): void {
  const means = new Float64Array(columns);
  const variances = new Float64Array(columns);
  for (let i = 0; i < fitted; i++) {
    for (let j = 0, at = i * columns; j < columns; j++, at++) means[j] += data[at];
  }
  for (let j = 0; j < columns; j++) means[j] /= fitted;
  for (let i = 0; i < fitted; i++) {
    for (let j = 0, at = i * columns; j < columns; j++, at++) {
      const deviation = data[at] - means[j];
      variances[j] += deviation * deviation;
    }
  }
  const factors = variances.map((total, j) =>
    isRoundingNoise(total / fitted, means[j] ** 2) ? 1 : Math.sqrt(fitted / total),
  );
  for (let i = 0; i < rows; i++) {
    for (let j = 0, at = i * columns; j < columns; j++, at++) data[at] = (data[at] - means[j]) * factors[j];
  }
}
