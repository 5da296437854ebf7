import { seededRandom, shuffled } from "./random.js";

/** The items of each key, in their order. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** At most `limit` items, in their order, with each stratum keeping its share. */
export function stratifiedSample<T>(
  items: readonly T[],
  stratumOf: (item: T) => string,
  limit: number,
  seed: number,
): T[] {
  if (items.length <= limit) return [...items];
  const strata = groupBy(items.keys(), (index) => stratumOf(items[index]));
  return sampleOfStrata(strata, limit, seed).map((index) => items[index]);
}

/** The same, of the indices that each stratum holds. They come back ascending. */
export function sampleOfStrata(
  strata: ReadonlyMap<string, readonly number[]>,
  limit: number,
  seed: number,
): number[] {
  // Spread each stratum evenly over [0, 1) from a random start; any prefix of that order is then proportional.
  const ranked = [...strata].flatMap(([stratum, members]) => {
    const random = seededRandom("sample", seed, stratum);
    const start = random();
    return shuffled(members, random)
      .slice(0, limit)
      .map((index, rank) => ({ index, place: (rank + start) / members.length }));
  });
  return ranked
    .sort((a, b) => a.place - b.place)
    .slice(0, limit)
    .map(({ index }) => index)
    .sort((a, b) => a - b);
}
