import { seededRandom, shuffled } from "../numerics/random.js";
import type { Passage } from "../traces/span.js";

export interface Occurrence {
  /** An index into the planned traces. */
  trace: number;
  token: number;
  passage: Passage;
}

/** Finds tokens that occur in both prose and code, so that a probe cannot tell the two apart by the token alone. */
export class MatchedTokens {
  readonly #byId = new Map<number, Record<Passage["kind"], Occurrence[]>>();

  add(id: number, occurrence: Occurrence): void {
    const lists = this.#byId.get(id) ?? { text: [], code: [] };
    this.#byId.set(id, lists);
    lists[occurrence.passage.kind].push(occurrence);
  }

  /** At most `limit` occurrences. Each id is taken equally often from prose and from code, and ids take turns. */
  sample(limit: number, seed: number): Occurrence[] {
    const pairs = [...this.#byId].flatMap(([id, lists]) => {
      const count = Math.min(lists.text.length, lists.code.length, limit);
      if (count === 0) return [];
      const random = seededRandom("matched", seed, id);
      const [text, code] = [shuffled(lists.text, random), shuffled(lists.code, random)];
      return Array.from({ length: count }, (_, turn) => ({
        place: turn + random(),
        both: [text[turn], code[turn]],
      }));
    });
    return pairs
      .sort((a, b) => a.place - b.place)
      .slice(0, Math.floor(limit / 2))
      .flatMap(({ both }) => both);
  }
}
