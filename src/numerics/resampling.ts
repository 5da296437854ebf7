import type { Estimate } from "./estimate.js";
import { seededRandom } from "./random.js";
import { sum } from "./vector.js";

// `problems` gives each row's problem, numbered in one random order for the whole analysis. The resamples depend on
// those numbers alone, so they are the same in every layer, group and checkpoint.

const BLOCKS = 10;
const HALF_SPLITS = 20;

/** The fewest problems, or other units, that get an interval. */
export const FEWEST_UNITS = 10;

/** The rows that are left when each block of problems is taken out. None where there are too few problems. */
export function leaveOuts(problems: Int32Array): number[][] {
  const blocks = problems.map((problem) => problem % BLOCKS);
  if (new Set(problems).size < FEWEST_UNITS || new Set(blocks).size < 3) return [];
  const rows = [...problems.keys()];
  return Array.from({ length: BLOCKS }, (_, block) => rows.filter((row) => blocks[row] !== block));
}

/**
 * The delete-a-group jackknife, from a statistic of all `n` rows and of each of `leaveOuts`. Null if one is not finite.
 * With blocks of one size, SE² = (G − 1) / G · Σ (θ₍g₎ − mean)². With several sizes, each is first rid of the drift
 * that is due to its size: a rank follows n, and would otherwise seem to vary with the problems.
 */
export function jackknife(
  value: number,
  n: number,
  replicates: readonly { value: number; n: number }[],
): Estimate | null {
  const changes = Float64Array.from(replicates, (left) => ((left.value - value) * left.n) / n);
  const drift = sum(changes);
  const blocks = replicates.filter((left) => left.n < n).length;
  if (blocks < 2 || !Number.isFinite(drift)) return null;
  const deviations = changes.map(
    (change, block) => (change - drift * (1 - replicates[block].n / n)) * Math.sqrt(blocks / (blocks - 1)),
  );
  return { value, deviations, freedom: blocks - 1, resolution: 0 };
}

/**
 * For a statistic too rough for the jackknife, of one row a problem: SE² = mean(((θ₁ − θ₂) / 2)²) over complementary
 * halves. Null if one is not finite.
 */
export function halfSplits(
  value: number,
  problems: Int32Array,
  statistic: (rows: Int32Array) => number,
): Estimate | null {
  const streams = Array.from(problems, (problem) => seededRandom("halves", problem));
  const middle = Math.floor(problems.length / 2);
  const deviations = Float64Array.from({ length: HALF_SPLITS }, () => {
    const keys = streams.map((random) => random());
    const order = Int32Array.from(problems.keys()).sort((a, b) => keys[a] - keys[b]);
    const gap = statistic(order.subarray(0, middle).sort()) - statistic(order.subarray(middle).sort());
    return gap / 2 / Math.sqrt(HALF_SPLITS);
  });
  const finite = Number.isFinite(value + sum(deviations));
  return finite ? { value, deviations, freedom: HALF_SPLITS, resolution: 0 } : null;
}
