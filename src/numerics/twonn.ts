import { isRoundingNoise } from "./centring.js";
import { diagonal, type Gram } from "./gram.js";
import { nearestNeighbours } from "./neighbours.js";
import { sum } from "./vector.js";

const FEWEST_ROWS = 5;

/** A near-duplicate is closer than this share of the upper quartile of the distances to second neighbours. */
const NEAR = 0.1;

/** The share of the largest ratios that count only as being large, so that a few close pairs cannot dominate. */
const CENSORED = 0.1;

/**
 * The TwoNN dimension of `rows` (Facco et al., 2017), or null where they have none. With r₁ and r₂ the distances to
 * a row's two nearest neighbours, ln(r₂ / r₁) is exponential with the dimension as its rate. This is that rate's
 * unbiased estimate from the k smallest of n: (k − 1) / (x₁ + … + xₖ + (n − k) xₖ).
 */
export function twoNN(gram: Gram, rows: Int32Array): number | null {
  if (rows.length < FEWEST_ROWS) return null;
  const { squaredDistances } = nearestNeighbours(gram, rows, rows, 2);
  const logs = Float64Array.from(
    rows,
    (_, i) => Math.abs(Math.log(squaredDistances[2 * i] / squaredDistances[2 * i + 1])) / 2,
  ).sort();
  const kept = Math.ceil((1 - CENSORED) * rows.length);
  const total = sum(logs.subarray(0, kept)) + (rows.length - kept) * logs[kept - 1];
  // On a lattice both neighbours are equally far, and what is left is rounding.
  return Number.isFinite(total) && total > 1e-6 * kept ? (kept - 1) / total : null;
}

/** The rows that are neither a copy nor a near-duplicate of an earlier one. */
export function withoutNearDuplicates(gram: Gram): Int32Array {
  const distinct = thin(gram, Int32Array.from(gram.originals.keys()), (squared, row) =>
    isRoundingNoise(squared, gram.squaredNorms[row]),
  );
  if (distinct.length < FEWEST_ROWS) return distinct;
  const { squaredDistances } = nearestNeighbours(gram, distinct, distinct, 2);
  const seconds = Float64Array.from(distinct, (_, i) =>
    Math.max(squaredDistances[2 * i], squaredDistances[2 * i + 1]),
  ).sort();
  const limit = NEAR ** 2 * seconds[Math.floor(0.75 * seconds.length)];
  return thin(gram, distinct, (squared) => squared < limit);
}

function thin(
  gram: Gram,
  rows: Int32Array,
  isClose: (squaredDistance: number, row: number) => boolean,
): Int32Array {
  const { n, data } = gram;
  const norms = diagonal(gram);
  const kept: number[] = [];
  for (const row of rows) {
    if (!kept.some((other) => isClose(norms[row] + norms[other] - 2 * data[row * n + other], row)))
      kept.push(row);
  }
  return Int32Array.from(kept);
}
