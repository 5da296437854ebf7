import { seededRandom, shuffled } from "../numerics/random.js";
import { groupBy } from "../numerics/sampling.js";
import type { Passage } from "../traces/span.js";

export interface Occurrence {
  /** An index into the planned traces. */
  trace: number;
  token: number;
  id: number;
  passage: Passage;
}

/** One token id in prose, and in code. */
export type MatchedPair = [Occurrence, Occurrence];

/**
 * Pairs up the tokens of one trace. Pairs never span traces, so that every fold is balanced in every id: were
 * only the whole sample balanced, a training fold would lean against its test fold and score far below chance.
 */
export function matchedPairs(occurrences: readonly Occurrence[], seed: number): MatchedPair[] {
  const random = seededRandom("pairs", seed, occurrences.length);
  return [...groupBy(shuffled(occurrences, random), ({ id }) => id).values()].flatMap((own) => {
    const [text, code] = ["text", "code"].map((kind) => own.filter(({ passage }) => passage.kind === kind));
    return text.slice(0, code.length).map((occurrence, index): MatchedPair => [occurrence, code[index]]);
  });
}

/** At most `limit` occurrences, in whole pairs. Ids take turns, so that the commonest do not fill the sample. */
export function sampleMatched(pairs: readonly MatchedPair[], limit: number, seed: number): Occurrence[] {
  const random = seededRandom("matched", seed);
  return [...groupBy(shuffled(pairs, random), ([{ id }]) => id).values()]
    .flatMap((own) => own.map((pair, turn) => ({ pair, place: turn + random() })))
    .sort((a, b) => a.place - b.place)
    .slice(0, Math.floor(limit / 2))
    .flatMap(({ pair }) => pair);
}
