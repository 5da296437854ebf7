import { groupBy } from "../numerics/sampling.js";

/** A mean of numbers from 0 to 1, with its 95% interval. All are null, and never 0, where there was nothing to count. */
export interface Share {
  value: number | null;
  low: number | null;
  high: number | null;
  n: number;
}

/** `correct` out of `n`. */
export interface Accuracy extends Share {
  correct: number;
}

/** What one problem adds: `sum` out of `n`. */
export interface Cluster {
  sum: number;
  n: number;
}

const Z = 1.959963984540054;

/**
 * Wilson's interval, at the number of independent draws that would vary as much as these problems do (Kish's
 * effective sample size). With one right or wrong answer a problem, that is the number of problems.
 */
export function shareOf(clusters: readonly Cluster[]): Share {
  const total = (amount: (cluster: Cluster) => number): number =>
    clusters.reduce((sum, cluster) => sum + amount(cluster), 0);
  const n = total((cluster) => cluster.n);
  if (n === 0) return { value: null, low: null, high: null, n };
  const value = total(({ sum }) => sum) / n;
  const variance = total((cluster) => ((cluster.sum - value * cluster.n) / n) ** 2);
  // Problems that do not differ at all say nothing of how alike their samples are.
  const size = variance < 1e-24 ? clusters.length : Math.min(n, (value * (1 - value)) / variance);
  const pull = Z ** 2 / size;
  const centre = (value + pull / 2) / (1 + pull);
  const margin = Math.sqrt(pull * value * (1 - value) + pull ** 2 / 4) / (1 + pull);
  return { value, low: value === 0 ? 0 : centre - margin, high: value === 1 ? 1 : centre + margin, n };
}

/** The mean over the items that have a value. A problem's samples count as one unit in the interval. */
export function meanOf<Item extends { problem: string }>(
  items: readonly Item[],
  valueOf: (item: Item) => number | boolean | null | undefined,
): Share {
  return shareOf(clustersOf(items, (item) => [valueOf(item) ?? []].flat().map(Number)));
}

export function clustersOf<Item extends { problem: string }>(
  items: readonly Item[],
  valuesOf: (item: Item) => number[],
): Cluster[] {
  return [...groupBy(items, ({ problem }) => problem).values()]
    .map((own) => own.flatMap(valuesOf))
    .filter(({ length }) => length > 0)
    .map((values) => ({ sum: values.reduce((a, b) => a + b), n: values.length }));
}

export function accuracyOf(share: Share): Accuracy {
  return { ...share, correct: Math.round((share.value ?? 0) * share.n) };
}
