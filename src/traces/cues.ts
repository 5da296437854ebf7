import { findFenceRuns } from "./fences.js";
import { findJsonStarts } from "./json-strings.js";
import { type Candidate, findCandidates, type Patterns } from "./markers.js";
import type { Span } from "./span.js";
import { findTags, type Tag } from "./tags.js";

/** A place where prose may give way to something else. One that lies inside an earlier block means nothing. */
export type Cue = { at: number } & (
  | { kind: "json" }
  | { kind: "marker"; candidate: Candidate }
  | { kind: "fence"; run: Span }
  | { kind: "tag"; tag: Tag }
  | { kind: "inline"; end: number }
);

/** In order; of two at one place, the kind that is listed first. */
export function findCues(text: string, patterns: Patterns): Cue[] {
  const inline = [...text.matchAll(/(?<!`)`[^`\r\n]+`(?!`)/g)];
  const cues: Cue[] = [
    ...findJsonStarts(text).map((at) => ({ kind: "json", at }) as const),
    ...findCandidates(text, patterns).map(
      (candidate) => ({ kind: "marker", at: candidate.opening, candidate }) as const,
    ),
    ...findFenceRuns(text).map((run) => ({ kind: "fence", at: run.start, run }) as const),
    ...findTags(text).map((tag) => ({ kind: "tag", at: tag.start, tag }) as const),
    ...inline.map(({ 0: code, index }) => ({ kind: "inline", at: index, end: index + code.length }) as const),
  ];
  return cues.sort((a, b) => a.at - b.at);
}

/** The first cue from an index on that passes a test. */
export function nextCue(cues: Cue[], from: number, test: (cue: Cue) => boolean): Cue | undefined {
  let low = 0;
  let high = cues.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = cues[middle].at < from ? [middle + 1, high] : [low, middle];
  }
  while (low < cues.length && !test(cues[low])) {
    low += 1;
  }
  return cues.at(low);
}
