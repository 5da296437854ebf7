import type { Estimate } from "./estimate.js";
import { groupBy } from "./sampling.js";

/** What is taken to be drawn independently: problems, or token types. */
export interface Clusters {
  /** Each row's cluster, from 0 to `count` − 1. */
  of: Int32Array;
  count: number;
  /** Whether each cluster weighs the same, in place of each row. */
  even: boolean;
}

/** Folds share their training rows, which clustering does not see. An empirical factor: docs/claims.md tests it. */
const SHARED_TRAINING = Math.SQRT2;

/**
 * The share of rows that are predicted correctly or, if `balanced`, the mean recall of the classes that occur in
 * `labels`. Its error is the linearised cluster-robust one, and its degrees of freedom are Satterthwaite's for
 * clusters of equal variance.
 */
export function score(
  labels: ArrayLike<number>,
  predicted: ArrayLike<number>,
  clusters: Clusters,
  balanced: boolean,
): Estimate {
  if (labels.length === 0 || labels.length !== predicted.length || labels.length !== clusters.of.length) {
    throw new RangeError(`Cannot score ${predicted.length} predictions against ${labels.length} labels.`);
  }
  const strata = [...groupBy(clusters.of.keys(), (row) => (balanced ? labels[row] : 0)).values()];
  const deviations = new Float64Array(clusters.count);
  let [total, variance, varianceOfVariance] = [0, 0, 0];
  for (const rows of strata) {
    const cells = [...groupBy(rows, (row) => clusters.of[row])].map(([cluster, members]) => {
      const hits = members.filter((row) => labels[row] === predicted[row]).length;
      return clusters.even
        ? { cluster, hits: hits / members.length, size: 1 }
        : { cluster, hits, size: members.length };
    });
    const weight = cells.reduce((sum, { size }) => sum + size, 0);
    const recall = cells.reduce((sum, { hits }) => sum + hits, 0) / weight;
    const spare = Math.max(cells.length - 1, 1);
    const factor = (SHARED_TRAINING * Math.sqrt(cells.length / spare)) / (weight * strata.length);
    for (const { cluster, hits, size } of cells) deviations[cluster] += factor * (hits - recall * size);
    total += recall;
    variance += 1 / cells.length;
    varianceOfVariance += 1 / (cells.length ** 2 * spare);
  }
  const freedom = Math.min(Math.round(variance ** 2 / varianceOfVariance), new Set(clusters.of).size - 1);
  return {
    value: total / strata.length,
    deviations,
    freedom: Math.max(freedom, 1),
    resolution: 1 / labels.length,
  };
}
