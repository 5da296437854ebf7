import { groupBy } from "./sampling.js";
import { addScaled, argmax, dot } from "./vector.js";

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
  token: number;
  fold: number;
}

interface Binned extends Candidate {
  row: number;
  bin: number;
}

/** Rows of one fold in which every token, and every bin, has both classes equally often. */
type Match = Binned[];

/**
 * Rows, in their order, in which each fold has both classes equally often for every token and in every tenth of the
 * positions. Equal counts in a bin are not enough, since one class may still come first in it. So rows are then
 * dropped until the classes' mean positions in each bin agree as nearly as they can.
 */
export function matchOnPosition(candidates: readonly Candidate[]): number[] {
  const bins = quantileBins(
    candidates.map(({ position }) => position),
    BINS,
  );
  const rows = candidates.map((candidate, row): Binned => ({ ...candidate, row, bin: bins[row] }));
  const matches = [...groupBy(rows, ({ fold }) => fold).values()].flatMap((fold) => {
    const pairs = [...groupBy(fold, ({ token, bin }) => token * BINS + bin).values()].flatMap(nearestPairs);
    const paired = new Set(pairs.flat());
    return [...pairs, ...cycles(fold.filter((row) => !paired.has(row)))];
  });
  return balance(matches)
    .flatMap((match) => match.map(({ row }) => row))
    .sort((a, b) => a - b);
}

/** Takes the nearest pair that is left, again and again. On a line, that is always two neighbours. */
function nearestPairs(rows: readonly Binned[]): Match[] {
  const line = rows.toSorted((a, b) => a.position - b.position);
  const pairs: Match[] = [];
  for (;;) {
    let [best, least] = [-1, Infinity];
    for (let at = 0; at + 1 < line.length; at++) {
      const gap = line[at + 1].position - line[at].position;
      if (line[at].label !== line[at + 1].label && gap < least) [best, least] = [at, gap];
    }
    if (best < 0) return pairs;
    pairs.push(line.splice(best, 2));
  }
}

/**
 * Few rows share both token and bin with one of the other class. But take a row of class 0 as an arrow from its token
 * to its bin, and one of class 1 as an arrow back: any cycle enters each token and bin as often as it leaves.
 */
function cycles(rows: readonly Binned[]): Match[] {
  const ends = ({ label, token, bin }: Binned): [number, number] =>
    label ? [bin, BINS + token] : [BINS + token, bin];
  const leaving = groupBy(rows, (row) => ends(row)[0]);
  const used = new Set<Binned>();
  const found: Match[] = [];
  for (const first of rows) {
    if (used.has(first)) continue;
    const [home, start] = ends(first);
    // Breadth first, since a map is iterated in the order of insertion. Short cycles leave the most rows for others.
    const paths = new Map([[start, [first]]]);
    for (const [node, path] of paths) {
      for (const row of leaving.get(node) ?? []) {
        const [, next] = ends(row);
        if (!used.has(row) && !paths.has(next)) paths.set(next, [...path, row]);
      }
      if (paths.has(home)) break;
    }
    const cycle = paths.get(home) ?? [];
    for (const row of cycle) used.add(row);
    if (cycle.length > 0) found.push(cycle);
  }
  return found;
}

/**
 * A bin's lead is the sum of class 1's positions less class 0's. Drops whichever match most lowers Σ lead² for each
 * row that it costs, while any does.
 */
function balance(matches: readonly Match[]): Match[] {
  const total = new Float64Array(BINS);
  const kept = matches.map((match) => {
    const leads = new Float64Array(BINS);
    for (const { bin, label, position } of match) leads[bin] += label ? position : -position;
    addScaled(total, 1, leads);
    return { match, leads };
  });
  while (kept.length > 0) {
    const gains = kept.map(({ match, leads }) => (2 * dot(total, leads) - dot(leads, leads)) / match.length);
    const best = argmax(gains);
    if (gains[best] <= 0) break;
    addScaled(total, -1, kept.splice(best, 1)[0].leads);
  }
  return kept.map(({ match }) => match);
}
