import type { Tokens } from "../checkpoint/tokenizer.js";
import { groupBy } from "../numerics/sampling.js";
import type { Section } from "../traces/sections.js";
import type { CodeToken, Marker, Passage } from "../traces/span.js";

/** A token whose state is wanted. */
export interface Site {
  site: string;
  step: number;
  token: number;
  id: number;
  /** The token's span, from the start of the response. */
  start: number;
  end: number;
  category: string | null;
  label: string | null;
}

/** A site with the name of its trace. */
export interface Occurrence {
  trace: string;
  site: Site;
}

/** A token that holds the heads of some nodes. It has no site where it is ambiguous. */
export interface Claim<Node> {
  nodes: Node[];
  site?: Site;
}

/** Maps a response's characters to the tokens of prompt and response, by the tokenizer's offsets alone. */
export class Alignment {
  /** For each character of the response, the last token that holds it, or -1. */
  readonly #holders: Int32Array;

  constructor(
    private readonly tokens: Tokens,
    private readonly promptLength: number,
    private readonly response: string,
  ) {
    this.#holders = new Int32Array(response.length).fill(-1);
    tokens.starts.forEach((start, token) => {
      const end = tokens.ends[token] - promptLength;
      if (end > 0) this.#holders.fill(token, Math.max(0, start - promptLength), end);
    });
  }

  /** Undefined where the tokenizer left the character out. */
  marker({ site, step, end, opening }: Marker | Section, anchor: "marker" | "before"): Site | undefined {
    const token =
      anchor === "marker"
        ? this.#holders[end - 1]
        : this.tokens.ends.findIndex((tokenEnd) => tokenEnd > this.promptLength + opening) - 1;
    return token >= 0 ? { site, step, ...this.#at(token), category: null, label: null } : undefined;
  }

  /**
   * One token can hold the heads of two nodes. Where their categories differ, as in `=[`, it is ambiguous; where they
   * agree, as in `[(`, the first gives the label.
   */
  claims<Node extends CodeToken>(all: readonly Node[]): Claim<Node>[] {
    const inOrder = all.toSorted((a, b) => a.end - b.end);
    return [...groupBy(inOrder, ({ end }) => this.#holders[end - 1])].map(([token, nodes]) => {
      const [{ step, category, label }] = nodes;
      return token >= 0 && nodes.every((node) => node.category === category)
        ? { nodes, site: { site: "code_token", step, ...this.#at(token), category, label } }
        : { nodes };
    });
  }

  /** The tokens that lie in a passage but for their white space, and are not only white space. */
  *within({ start, end, step, kind }: Passage): Iterable<Site> {
    let previous = -1;
    for (const token of this.#holders.subarray(start, end)) {
      if (token === previous || token < 0) continue;
      previous = token;
      const from = this.tokens.starts[token] - this.promptLength;
      if (from < 0) continue;
      const text = this.response.slice(from, this.tokens.ends[token] - this.promptLength);
      const first = from + text.length - text.trimStart().length;
      const last = from + text.trimEnd().length;
      if (first < last && first >= start && last <= end)
        yield { site: "matched_token", step, ...this.#at(token), category: null, label: kind };
    }
  }

  #at(token: number): Pick<Site, "token" | "id" | "start" | "end"> {
    const { ids, starts, ends } = this.tokens;
    return {
      token,
      id: ids[token],
      start: starts[token] - this.promptLength,
      end: ends[token] - this.promptLength,
    };
  }
}
