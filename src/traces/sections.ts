import { findFences } from "./fences.js";
import type { CodeBlock, Passage, Span } from "./span.js";

/** One of the three parts of a Self-Dual response. As a span, it is the words of the heading. */
export interface Section extends Span {
  site: "nl_path" | "pl_path" | "refinement";
  /** 1 and 2 for the two paths, 3 for the refinement. */
  step: number;
  /** Where the whole heading begins, decoration included. */
  opening: number;
  body: Span;
}

export interface Sections {
  /** Those whose headings are there, in order. */
  sections: Section[];
  /** The first block after the program's heading, or without one the first of all. */
  program: CodeBlock | undefined;
}

const SOLUTION = String.raw`(?:[ -]based)? (?:solution(?: process)?|path)`;

/** The headings that our prompts ask for, and those that the paper's do. */
const HEADINGS = [
  { site: "nl_path", step: 1, words: `(?:first )?reasoning|natural[ -]language${SOLUTION}` },
  { site: "nl_path", step: 2, words: "second reasoning" },
  { site: "pl_path", step: 2, words: `program|programming(?:[ -]language)?${SOLUTION}` },
  { site: "refinement", step: 3, words: "review|refinement|scrutini[sz]e|scrutiny(?: and comparison)?" },
] as const;

const headingOf = (words: string): RegExp =>
  new RegExp(
    String.raw`(?:^|(?<=</think(?:ing)?>))[ \t]{0,8}((?:#{1,6} ?|[*_]{1,2}|\d[.)] ){0,3})(${words})[*_]{0,2}[ \t]{0,8}(?::[*_]{0,2}|$)`,
    "dgim",
  );

/** `blocks` are the response's Python blocks. Nothing up to the last `</think>` counts. */
export function findSections(response: string, blocks: readonly CodeBlock[]): Sections {
  const from = thoughtLength(response);
  const fences = findFences(response).flatMap(({ body, isClosed }) => (isClosed ? [body] : []));
  const isProse = (at: number): boolean =>
    at >= from && ![...blocks, ...fences].some(({ start, end }) => start <= at && at < end);
  const headings = HEADINGS.flatMap(({ site, step, words }) =>
    Array.from(response.matchAll(headingOf(words)), (match) => {
      const [start, end] = match.indices?.[2] ?? [0, 0];
      return {
        site,
        step,
        start,
        end,
        opening: start - match[1].length,
        closing: match.index + match[0].length,
      };
    }),
  )
    .filter(({ start }) => isProse(start))
    .sort((a, b) => a.start - b.start);

  // A refinement quotes the paths under the same headings, so only the first of each counts.
  const second = headings.find(({ step }) => step === 2);
  const program =
    second?.site === "nl_path" ? undefined : blocks.find(({ start }) => start >= (second?.closing ?? from));
  const third = headings.find(({ step, start }) => step === 3 && start >= ((program ?? second)?.end ?? 0));
  const next = (second ?? program ?? third)?.start ?? response.length;
  const first = headings.find(({ step, start }) => step === 1 && start < next);
  const found = [first, second, third].filter((heading) => heading !== undefined);
  const sections = found.map(({ closing, ...heading }, index) => ({
    ...heading,
    body: { start: closing, end: found.at(index + 1)?.opening ?? response.length },
  }));
  return { sections, program };
}

/** The prose of the first path and the code of the second, without the headings and the refinement. */
export function pathPassages(passages: readonly Passage[], { sections, program }: Sections): Passage[] {
  const words = sections.find(({ step }) => step === 1)?.body;
  if (!words || !program) return [];
  const bounds = { text: { start: words.start, end: Math.min(words.end, program.start) }, code: program };
  return passages
    .map((passage) => ({
      ...passage,
      start: Math.max(passage.start, bounds[passage.kind].start),
      end: Math.min(passage.end, bounds[passage.kind].end),
    }))
    .filter(({ start, end }) => start < end);
}

/** How much of a response is thinking that has ended. */
export function thoughtLength(response: string): number {
  return /^.*<\/think(?:ing)?>/s.exec(response)?.[0].length ?? 0;
}
