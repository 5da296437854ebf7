import { seededRandom, shuffle } from "./random.js";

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
  const sizes = new Map([...strata].map(([stratum, members]) => [stratum, members.length]));
  const ranks = sampleOfStrata(sizes, limit, seed);
  return [...strata]
    .flatMap(([stratum, members]) => members.filter((_, rank) => ranks.get(stratum)?.has(rank)))
    .sort((a, b) => a - b)
    .map((index) => items[index]);
}

/** The same from the strata's sizes alone: which members of each are chosen, counted from 0. */
export function sampleOfStrata(
  sizes: ReadonlyMap<string, number>,
  limit: number,
  seed: number,
): Map<string, Set<number>> {
  // Spread each stratum evenly over [0, 1) from a random start; any prefix of that order is then proportional.
  const spread = [...sizes].flatMap(([stratum, size]) => {
    const random = seededRandom("sample", seed, stratum);
    const start = random();
    const ranks = new Int32Array(size).map((_, rank) => rank);
    shuffle(ranks, random);
    return Array.from(ranks.subarray(0, limit), (rank, turn) => ({
      stratum,
      rank,
      place: (turn + start) / size,
    }));
  });
  const chosen = groupBy(spread.sort((a, b) => a.place - b.place).slice(0, limit), ({ stratum }) => stratum);
  return new Map([...chosen].map(([stratum, own]) => [stratum, new Set(own.map(({ rank }) => rank))]));
}
