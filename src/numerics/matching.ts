import { groupBy } from "./sampling.js";

/** Each value's bin, from 0, among `count` of about equal size. Equal values share a bin. */
export function quantileBins(values: readonly number[], count: number): Int32Array {
  const ranks = new Map<number, number>();
  for (const [rank, value] of values.toSorted((a, b) => a - b).entries()) {
    if (!ranks.has(value)) ranks.set(value, rank);
  }
  return Int32Array.from(values, (value) => Math.floor((count * (ranks.get(value) ?? 0)) / values.length));
}

const BINS = 10;

export interface Candidate {
  /** 0 or 1. */
  label: number;
  position: number;
  /** What the two rows of a pair must share, beside their bin. */
  stratum: string;
}

interface Pair {
  rows: [number, number];
  /** The position of class 1's row less that of class 0's. */
  gap: number;
}

/**
 * The rows, in their order, that pair up across the two classes within a stratum and a tenth of the positions.
 * Equal counts in a bin are not enough, since one class may still come first in it. So pairs are the nearest rows,
 * and are then dropped until the classes' mean positions in each bin agree as nearly as they can.
 */
export function matchOnPosition(candidates: readonly Candidate[]): number[] {
  const bins = quantileBins(
    candidates.map(({ position }) => position),
    BINS,
  );
  return [...groupBy(candidates.keys(), (row) => bins[row]).values()]
    .flatMap((members) => {
      const strata = [...groupBy(members, (row) => candidates[row].stratum).values()];
      return balance(strata.flatMap((rows) => nearestPairs(candidates, rows)));
    })
    .flatMap(({ rows }) => rows)
    .sort((a, b) => a - b);
}

/** Takes the nearest pair that is left, again and again. On a line, that is always two neighbours. */
function nearestPairs(candidates: readonly Candidate[], rows: readonly number[]): Pair[] {
  const line = rows.toSorted((a, b) => candidates[a].position - candidates[b].position);
  const pairs: Pair[] = [];
  for (;;) {
    let [best, gap] = [-1, Infinity];
    for (let at = 0; at + 1 < line.length; at++) {
      const [left, right] = [candidates[line[at]], candidates[line[at + 1]]];
      const width = right.position - left.position;
      if (left.label !== right.label && width < Math.abs(gap))
        [best, gap] = [at, right.label ? width : -width];
    }
    if (best < 0) return pairs;
    const [first, second] = line.splice(best, 2);
    pairs.push({ rows: [first, second], gap });
  }
}

/** Drops whichever pair brings the sum of the gaps nearest to 0, for as long as one brings it nearer. */
function balance(pairs: Pair[]): Pair[] {
  let total = pairs.reduce((sum, { gap }) => sum + gap, 0);
  for (;;) {
    let [best, left] = [-1, total];
    for (const [index, { gap }] of pairs.entries()) {
      if (Math.abs(total - gap) < Math.abs(left)) [best, left] = [index, total - gap];
    }
    if (best < 0) return pairs;
    pairs.splice(best, 1);
    total = left;
  }
}
