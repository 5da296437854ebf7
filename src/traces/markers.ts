import { lineBefore, matchAt } from "./excerpt.js";
import type { Marker, Span } from "./span.js";
import { ELEMENT_TAG } from "./tags.js";

export interface Patterns {
  stepPattern?: RegExp;
  codePattern?: RegExp;
}

/** What looks like a marker, before it is known whether it lies in code. */
export interface Candidate extends Omit<Marker, "step"> {
  form: "line" | "tag" | "key" | "custom";
  /** Where the whole marker ends, number and decoration included. */
  closing: number;
  /** The number as written. */
  number?: string;
}

const NUMBER = String.raw`\d{1,4}(?:\.\d{1,3})*[a-z]?|one|two|three|four|five|six|seven|eight|nine|ten|[ivx]{1,4}`;
const GAP = String.raw`(?:[^\S\r\n]|\\?[_# ]|[~-]){0,3}`;
const CODE = String.raw`(?:\\?_|[ -])?code`;

/** `step`, `Step 2`, `step_code`, `step_code 2` or `Step 2 code`. */
const WORD = new RegExp(
  String.raw`(?<![a-z\d])step(?:(?<code>${CODE})|${GAP}\d{1,4}(?<late>${CODE})(?= ?[^\w ]|$))?` +
    String.raw`(?:(?:${GAP}(?=\d)|[ _])(?<number>${NUMBER}))?(?![a-z\d])`,
  "dgim",
);

const BULLET = String.raw`[-+*•‣◦–]\s|\d{1,3}[.)]\s|>|\p{Extended_Pictographic}|\uFE0F|\\item|\\noindent`;
const EMPHASIS = String.raw`[#_$[【{]|\*(?!\s)|\\[([]|\\(?!item|noindent)[a-z]+(?:\*?\{|\s)|<(?:b|i|u|em|strong)>`;
const DECORATION = new RegExp(String.raw`^(?:\s|${BULLET}|${EMPHASIS})*$`, "u");
const EMPHASISED = new RegExp(EMPHASIS, "u");
const LAST_TAG = new RegExp(`^.*${ELEMENT_TAG}`, "i");

/** Closers that touch the marker, so that the `$` of a formula after it is left to the prose. */
const CLOSERS = String.raw`(?:[*_$}\]】]|\\[)\]]|<\/(?:b|i|u|em|strong|h\d)>){0,6}`;
const ENDING = new RegExp(
  String.raw`${CLOSERS}(?: \([^()\r\n]{1,80}\)${CLOSERS}(?=:))?` +
    String.raw`(?<mark>[^\S\r\n]?[:：]|\.(?![\da-z_])|[)。]|[^\S\r\n]?[–—](?!\d)| -+(?=\s))?` +
    String.raw`(?:(?=\$[^\s*}])|${CLOSERS})`,
  "y",
);
const LINE_END = /[^\S\r\n]*$/my;
const TAG_END = /(?: [\w-]+ ?= ?(?:"[^"<>\n]*"|'[^'<>\n]*'|\w+))* ?>/y;
const KEY_END = /["']\s{0,8}:/y;

/** Every candidate in a text, in order. A user's pattern replaces the built-in forms of its site. */
export function findCandidates(text: string, { stepPattern, codePattern }: Patterns): Candidate[] {
  const builtIn = [...text.matchAll(WORD)].flatMap((word) => builtInAt(text, word) ?? []);
  const of = (site: Marker["site"], pattern?: RegExp): Candidate[] =>
    pattern ? custom(text, site, pattern) : builtIn.filter((candidate) => candidate.site === site);
  const code = of("step_code", codePattern);
  // A pattern for `step` may also match the start of `step_code`.
  const taken = new Set(code.flatMap(({ start, opening }) => [start, opening]));
  const steps = of("step", stepPattern).filter(({ start }) => !taken.has(start));
  return [...code, ...steps].sort((a, b) => a.opening - b.opening);
}

function custom(text: string, site: Marker["site"], pattern: RegExp): Candidate[] {
  const everywhere = new RegExp(pattern.source, `${pattern.flags.replace(/[dgmy]/g, "")}dgm`);
  return [...text.matchAll(everywhere)].flatMap((match): Candidate[] => {
    const closing = match.index + match[0].length;
    const [start, end] = match.indices?.[1] ?? [match.index, closing];
    const opening = Math.min(start, match.index + match[0].length - match[0].trimStart().length);
    return start === end
      ? []
      : [{ site, form: "custom", start, end, opening, closing: Math.max(closing, end) }];
  });
}

function builtInAt(text: string, match: RegExpExecArray): Candidate | undefined {
  const start = match.index;
  const code = match.indices?.groups?.code ?? match.indices?.groups?.late;
  const word = { site: code ? "step_code" : "step", start, end: code?.[1] ?? start + "step".length } as const;
  const number = match.groups?.number;
  const whole = { start, end: start + match[0].length };
  const tag = text[start - 1] === "<" && matchAt(TAG_END, text, whole.end);
  const key = /["']/.test(text.charAt(start - 1)) && matchAt(KEY_END, text, whole.end);
  const enclosure = tag || key;
  if (enclosure) {
    const extent = { opening: start - 1, closing: whole.end + enclosure[0].length };
    return tag && isMentioned(text, extent)
      ? undefined
      : { ...word, ...extent, number, form: tag ? "tag" : "key" };
  }
  const extent = lineExtent(text, whole, number !== undefined, code !== undefined);
  return extent && { ...word, ...extent, number, form: "line" };
}

type Extent = Pick<Candidate, "opening" | "closing">;

/** As in "put each one in a <step> tag". */
function isMentioned(text: string, { opening, closing }: Extent): boolean {
  const before = lineBefore(text, opening).trimEnd();
  const after = text.slice(closing, closing + 2);
  return /[\p{L},("'`]$/u.test(before) && /^(?: [\p{Ll}<.]|[.,;)"'`…]|<\/|$)/u.test(after);
}

function lineExtent(text: string, word: Span, isNumbered: boolean, isCode: boolean): Extent | undefined {
  const before = lineBefore(text, word.start);
  const decoration = before.replace(LAST_TAG, "").trimStart();
  const ending = DECORATION.test(decoration) && matchAt(ENDING, text, word.end);
  if (!ending) {
    return undefined;
  }
  const extent = { opening: word.start - decoration.length, closing: word.end + ending[0].length };
  const { mark } = ending.groups as { mark?: string };
  if (mark !== undefined && /[:：]/.test(mark)) {
    return extent;
  }
  const isEmphasised = EMPHASISED.test(decoration) || /<h\d>$/.test(before);
  const endsLine = matchAt(LINE_END, text, extent.closing) !== null;
  if (!isNumbered) {
    // The bare word needs a line after it: at the very end it may be a JSON key that was cut off.
    const standsAlone = endsLine && mark === undefined && extent.closing < text.length;
    return standsAlone && (isEmphasised || isCode) ? extent : undefined;
  }
  if (mark === undefined && !endsLine) {
    // "**Step 2** Find x" is a title; "**Step 2** gives x" and "Step 2 gives x" are sentences.
    const after = text.slice(extent.closing, extent.closing + 3);
    const isTitle = isEmphasised ? /^\s+[^\s\p{Ll}]/u.test(after) : /^ \p{Lu}\p{Ll}/u.test(after);
    return isTitle || (decoration.includes("#") && /^\s/.test(after)) ? extent : undefined;
  }
  return decoration === "" && continuesSentence(text, word.start - before.length) ? undefined : extent;
}

/** A wrapped line can open with the end of "as we saw in step 2." */
function continuesSentence(text: string, lineStart: number): boolean {
  const above = text.slice(Math.max(0, lineStart - 20), lineStart);
  return /\b(?:in|from|of|by|to|at|see|with|and|using|after|before) ?\r?\n$/.test(above);
}
