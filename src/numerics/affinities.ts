import type { Gram } from "./gram.js";
import { nearestNeighbours } from "./neighbours.js";

/** t-SNE's sparse, symmetric P. Each pair is listed once, under its later row, so `values` sums to ½. */
export interface Affinities {
  /** Row i's pairs are at `starts[i]` up to `starts[i + 1]`. */
  starts: Int32Array;
  others: Int32Array;
  values: Float64Array;
}

const ENTROPY_TOLERANCE = 1e-5;
const MAX_BISECTIONS = 100;

/** pᵢⱼ = (p(j|i) + p(i|j)) / 2n, over each row's 3 · perplexity + 1 nearest neighbours. */
export function affinities(gram: Gram, perplexity: number): Affinities {
  const { n } = gram;
  const all = Int32Array.from({ length: n }, (_, i) => i);
  const k = Math.min(n - 1, Math.floor(3 * perplexity + 1));
  const { rows, squaredDistances } = nearestNeighbours(gram, all, all, k);

  const pairs = Array.from(all, () => new Map<number, number>());
  for (let i = 0; i < n; i++) {
    conditional(squaredDistances.subarray(i * k, (i + 1) * k), perplexity).forEach((probability, place) => {
      const j = rows[i * k + place];
      const owner = pairs[Math.max(i, j)];
      const other = Math.min(i, j);
      const share = probability / (2 * n);
      if (share > 0) owner.set(other, (owner.get(other) ?? 0) + share);
    });
  }

  const starts = new Int32Array(n + 1);
  for (let i = 0; i < n; i++) starts[i + 1] = starts[i] + pairs[i].size;
  return {
    starts,
    others: Int32Array.from(pairs.flatMap((row) => [...row.keys()])),
    values: Float64Array.from(pairs.flatMap((row) => [...row.values()])),
  };
}

/**
 * p(j|i) ∝ exp(−β dᵢⱼ²), with β found by bisection. Where more neighbours tie for nearest than the perplexity
 * allows, no β is large enough, and the result is the limit: those neighbours, equally.
 */
function conditional(squaredDistances: Float64Array, perplexity: number): Float64Array {
  // Gaps from 0 to 1 keep exp() from underflowing at every neighbour, whatever the scale of the rows.
  const nearest = Math.min(...squaredDistances);
  const range = Math.max(...squaredDistances) - nearest;
  const gaps = squaredDistances.map((distance) => (range > 0 ? (distance - nearest) / range : 0));
  const weights = new Float64Array(gaps.length);
  let total = 0;
  let low = 0;
  let high = Infinity;
  let beta = 1;
  for (let step = 0; step < MAX_BISECTIONS; step++) {
    let weightedGaps = 0;
    total = 0;
    for (let j = 0; j < gaps.length; j++) {
      weights[j] = Math.exp(-beta * gaps[j]);
      total += weights[j];
      weightedGaps += weights[j] * gaps[j];
    }
    const excess = Math.log(total) + (beta * weightedGaps) / total - Math.log(perplexity);
    if (Math.abs(excess) <= ENTROPY_TOLERANCE || weightedGaps === 0) break;
    if (excess > 0) low = beta;
    else high = beta;
    beta = high === Infinity ? 2 * beta : (low + high) / 2;
  }
  return weights.map((weight) => weight / total);
}
