import { findFences } from "../traces/fences.js";
import { thoughtLength } from "../traces/sections.js";
import type { Span } from "../traces/span.js";
import { endsInThinking } from "../traces/thinking.js";

/** The part of a response that may hold its answer. */
export interface Prose {
  /** Without thinking, code, program output and step markers. */
  text: string;
  /** What the response says that its last program printed. */
  output?: string;
}

const OUTPUT_ELEMENT = /<(output|interpreter|tool_response)>((?:(?!<\1>).)*?)<\/\1>/gs;
const PROSE_FENCE = /^[`~]+ *(?:text|plaintext|latex|tex|math|markdown|json)?\s*$/i;
const OUTPUT_FENCE = /^[`~]+ *(?:outputs?|stdout|result)\s*$/i;
/** Step markers, GSM8K's calculator calls, precisions, Asymptote figures and special tokens: their numbers are no answer. */
const CLUTTER =
  /\bstep(?:_code)?[ _]?\d+|\bto \d (?:decimal places?|significant \w+)|<<[^<>\n]{1,200}>>|\[asy\].{0,5000}?\[\/asy\]|<\|\w{1,30}\|>|<image ?\d*>/gis;

/** Signs that are written in words or letters, without which a number would be read as another. */
const SIGNS: [RegExp, string][] = [
  [/\bnegative (?=\d)/gi, "-"],
  [/(?<=\bis )[-−] (?=\d)/g, "-"],
  [/(?<=\d) : (?=\d)/g, ":"],
  [/\bsquare root of (?=\d)/gi, "√"],
  [/(?<=\d) x (?=\d)/g, " × "],
];

/** `code` are the response's Python blocks. */
export function proseOf(response: string, code: readonly Span[]): Prose {
  if (endsInThinking(response)) return { text: "" };
  const thought = thoughtLength(response);

  const hidden: Span[] = [...code];
  const outputs: Span[] = [];
  for (const fence of findFences(response)) {
    const opening = response.slice(fence.opener.start, fence.body.start);
    const isCode = code.some(({ start }) => start >= fence.body.start && start < fence.end);
    // An untagged fence has a language only if "Output:" comes before it.
    const isLabelled = fence.language === "other" && /^[`~]+\s*$/.test(opening);
    if (!isCode && (OUTPUT_FENCE.test(opening) || isLabelled)) outputs.push(fence.body);
    if (PROSE_FENCE.test(opening) && !isLabelled) {
      hidden.push(
        { start: fence.opener.start, end: fence.body.start },
        { start: fence.body.end, end: fence.end },
      );
    } else {
      hidden.push({ start: fence.opener.start, end: fence.end });
    }
  }
  for (const { 0: element, 1: tag, index } of response.matchAll(OUTPUT_ELEMENT)) {
    outputs.push({ start: index + tag.length + 2, end: index + element.length - tag.length - 3 });
    hidden.push({ start: index, end: index + element.length });
  }

  const characters = response.split("");
  for (const span of hidden) characters.fill("\n", span.start, span.end);
  const visible = characters.slice(thought).join("");
  const output = outputs
    .filter(({ start }) => start >= thought)
    .sort((a, b) => a.start - b.start)
    .at(-1);
  return { text: tidied(visible), output: output && response.slice(output.start, output.end) };
}

function tidied(text: string): string {
  const spaced = text
    .replace(CLUTTER, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[ \t]+/g, " ")
    .replace(/\n\s*\n/g, "\n\n");
  return SIGNS.reduce((current, [words, sign]) => current.replace(words, sign), spaced).trim();
}
