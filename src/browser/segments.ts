import type { Picture } from "../report/payload/format.js";

/** A stretch of a trace. `start` and `end` bound its content, without its fences or delimiters. */
export type Segment = { start: number; end: number } & (
  { kind: "text" } | { kind: "math"; display: boolean } | { kind: "code"; language: string }
);

/** A block runs to a closing fence or, in a trace that was cut short, to the end. */
const FENCE = /(?<fence>`{3,})(?<language>[^\n`]*)\n(?<code>[^]*?)(?:\k<fence>`*|$)/dgu;

/** As in Pandoc, `$` opens only before, and closes only after, a letter that is not a space; and not before a digit. */
const MATH =
  /(?<!\\)(?:\$\$(?<dollars>[^]+?)\$\$|\\\[(?<brackets>[^]+?)\\\]|\\\((?<parentheses>[^]+?)\\\)|\$(?<inline>(?!\s)(?:\\.|[^$\\\n])+?(?<!\s)|(?: (?:\\.|[^$\\\n])+? ))\$(?!\d))|(?<environment>\\begin\{(?<name>align\*?|equation\*?|gather\*?)\}[^]+?\\end\{\k<name>\})|`[^`\n]+`/dgu;

/** Splits a text for display. Its sites were found when it was extracted, so nothing that is measured depends on this. */
export function segmentsOf(text: string): Segment[] {
  const segments: Segment[] = [];
  let from = 0;
  for (const { index, indices, groups, 0: whole } of text.matchAll(FENCE)) {
    const [start, end] = indices?.groups?.code ?? [index, index];
    const language = groups?.language.trim().toLowerCase() ?? "";
    segments.push(...proseSegments(text, from, index), { kind: "code", language, start, end });
    from = index + whole.length;
  }
  return [...segments, ...proseSegments(text, from, text.length)].filter(({ start, end }) => end > start);
}

/** The segment that each diagram follows: the last block of its step, where that can be told, and else a later one. */
export function diagramPlaces(
  segments: readonly Segment[],
  diagrams: readonly Pick<Picture, "step" | "before">[],
): number[] {
  const blocks = segments.flatMap((segment, place) =>
    segment.kind === "code" && segment.language !== "output" ? [place] : [],
  );
  const steps = [...new Set(diagrams.map(({ step }) => step ?? 0))].sort((a, b) => a - b);
  // A store without marker rows does not say where steps begin. With as many blocks as steps, each has one.
  return diagrams.map(({ step, before }) =>
    blocks.length === steps.length
      ? blocks[steps.indexOf(step ?? 0)]
      : (blocks.findLast((place) => segments[place].start < (before ?? Infinity)) ?? segments.length - 1),
  );
}

function proseSegments(text: string, first: number, last: number): Segment[] {
  const segments: Segment[] = [];
  let from = first;
  for (const { index, indices, 0: whole } of text.slice(first, last).matchAll(MATH)) {
    const groups: Partial<Record<string, [number, number]>> = indices?.groups ?? {};
    const display = groups.dollars ?? groups.brackets ?? groups.environment;
    const span = display ?? groups.parentheses ?? groups.inline;
    // Inline code stays text, with any dollar in it.
    if (!span) continue;
    segments.push(
      { kind: "text", start: from, end: first + index },
      { kind: "math", display: display !== undefined, start: first + span[0], end: first + span[1] },
    );
    from = first + index + whole.length;
  }
  return [...segments, { kind: "text", start: from, end: last }];
}
