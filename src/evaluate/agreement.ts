import { PASS_MARK } from "../judge/scores.js";
import { kappa, pearson, spearman } from "../numerics/correlation.js";

/** Of two scores from 0 to 1, over the `n` items that have both. A measure is null where a score does not vary. */
export interface Agreement {
  n: number;
  pearson: number | null;
  spearman: number | null;
  /** The share of items that both pass or both fail, and Cohen's κ of that. */
  same_verdict: number | null;
  kappa: number | null;
}

type Reading<Item> = (item: Item) => number | null | undefined;

export function agreementOf<Item>(
  items: readonly Item[],
  first: Reading<Item>,
  second: Reading<Item>,
): Agreement {
  const pairs = items.map((item) => [first(item), second(item)].filter((score) => typeof score === "number"));
  const [x, y] = [0, 1].map((side) => pairs.flatMap((pair) => (pair.length === 2 ? pair[side] : [])));
  const [a, b] = [x, y].map((scores) => scores.map((score) => score >= PASS_MARK));
  const n = x.length;
  return {
    n,
    pearson: pearson(x, y),
    spearman: spearman(x, y),
    same_verdict: n === 0 ? null : a.filter((verdict, index) => verdict === b[index]).length / n,
    kappa: kappa(a, b),
  };
}

/** An object with a value for each key. */
export function forEachOf<Key extends string, Value>(
  keys: readonly Key[],
  valueOf: (key: Key) => Value,
): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)])) as Record<Key, Value>;
}
