import type { List, NewList } from "../formats/lists.js";
import { sampleOfStrata } from "../numerics/sampling.js";
import type { CodeToken } from "../traces/span.js";
import type { Claim, Occurrence } from "./alignment.js";

/** A code token's place among all of the file's that have its label. */
interface Rank {
  label: string;
  rank: number;
}

/** Stratified by label. It is drawn from the text alone, so that every checkpoint gets the same whatever it has to skip. */
export class CodeSample {
  readonly #sizes = new Map<string, number>();
  readonly #offered: List<{ trace: string; claims: Claim<Rank>[] }>;
  /** How many code tokens there are in all. */
  eligible = 0;

  constructor(
    private readonly limit: number,
    private readonly seed: number,
    newList: NewList,
  ) {
    this.#offered = newList();
  }

  /** Takes the code tokens of every trace in turn, even of one that will be skipped. */
  count(tokens: readonly CodeToken[]): (CodeToken & Rank)[] {
    this.eligible += tokens.length;
    return tokens.map((token) => {
      const rank = this.#sizes.get(token.label) ?? 0;
      this.#sizes.set(token.label, rank + 1);
      return { ...token, rank };
    });
  }

  /** Takes the sites that a trace's code tokens would have. */
  offer(trace: string, claims: readonly Claim<Rank>[]): void {
    this.#offered.push({
      trace,
      claims: claims.map(({ nodes, site }) => ({
        nodes: nodes.map(({ label, rank }) => ({ label, rank })),
        site,
      })),
    });
  }

  /** The sites of the chosen tokens, and how many of those have none. */
  draw(): { occurrences: Occurrence[]; ambiguous: number } {
    const chosen = sampleOfStrata(this.#sizes, this.limit, this.seed);
    const occurrences: Occurrence[] = [];
    let ambiguous = 0;
    for (const { trace, claims } of this.#offered) {
      for (const { nodes, site } of claims) {
        if (!nodes.some(({ label, rank }) => chosen.get(label)?.has(rank))) continue;
        if (site) occurrences.push({ trace, site });
        else ambiguous += 1;
      }
    }
    return { occurrences, ambiguous };
  }
}
