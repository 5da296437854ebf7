import { seededRandom, shuffled } from "../numerics/random.js";
import { groupBy } from "../numerics/sampling.js";
import type { Occurrence, Site } from "./alignment.js";

interface Pair {
  id: number;
  /** Random. Of one id's pairs, the lowest go first. */
  draw: number;
  members: [text: Occurrence, code: Occurrence];
}

/** A sample of tokens that occur in both prose and code, of at most `limit`. It holds few more while it is drawn. */
export class MatchedSample {
  #pairs: Pair[] = [];
  /** How many tokens there were to choose from. */
  eligible = 0;

  constructor(
    private readonly limit: number,
    private readonly seed: number,
  ) {}

  /**
   * Pairs up the tokens of one trace. Pairs never span traces, so that every fold is balanced in every id: were
   * only the whole sample balanced, a training fold would lean against its test fold and score far below chance.
   */
  add(trace: string, sites: readonly Site[]): void {
    // By the trace's name, so that a checkpoint that skips another trace draws the same from this one.
    const random = seededRandom("pairs", this.seed, trace);
    for (const [id, own] of groupBy(shuffled(sites, random), (site) => site.id)) {
      const [text, code] = ["text", "code"].map((kind) => own.filter(({ label }) => label === kind));
      for (const [index, site] of text.slice(0, code.length).entries()) {
        this.eligible += 2;
        this.#pairs.push({
          id,
          draw: random(),
          members: [
            { trace, site },
            { trace, site: code[index] },
          ],
        });
      }
    }
    // A pair that is out stays out, since later ones can only move it back.
    if (this.#pairs.length > 2 * this.limit) this.#pairs = this.#chosen();
  }

  get occurrences(): Occurrence[] {
    return this.#chosen().flatMap(({ members }) => members);
  }

  /** Ids take turns, in an order of their own, so that the commonest do not fill the sample. */
  #chosen(): Pair[] {
    return [...groupBy(this.#pairs, ({ id }) => id)]
      .flatMap(([id, own]) => {
        const order = seededRandom("matched", this.seed, id)();
        return own.sort((a, b) => a.draw - b.draw).map((pair, turn) => ({ pair, place: turn + order }));
      })
      .sort((a, b) => a.place - b.place)
      .slice(0, Math.floor(this.limit / 2))
      .map(({ pair }) => pair);
  }
}
