import type { Span } from "../traces/span.js";
import { depths } from "./brackets.js";
import { FUNCTION_NAMES } from "./notation.js";
import { readMeasure, symbolOf } from "./units.js";

/** A number or formula in running text. */
export interface Mention extends Span {
  text: string;
  /** Whether it was set as maths, between dollars or the like. */
  isDelimited: boolean;
}

const DELIMITED = new RegExp(
  [
    String.raw`\$\$([^$]{1,1000})\$\$`,
    String.raw`\\\[((?:(?!\\\[).){1,1000}?)\\\]`,
    String.raw`\\\(((?:(?!\\\().){1,1000}?)\\\)`,
    // Between two prices there are words, or a digit follows the second sign.
    String.raw`(?<!\\)\$((?:\\.|\{[^{}$\n\\]*\}|(?! [a-z]{3,}\b| (?:is|of|to|or|a) )[^$\\\n]){1,1000}?)\$(?!\d)`,
  ].join("|"),
  "gs",
);

const NAME = new RegExp(
  `\\\\(?:text[a-z]*|mathrm|mbox)\\{[^{}]*\\}?|\\\\[a-zA-Z]+|${FUNCTION_NAMES}|sqrt|pi|inf|oo`,
  "g",
);
const OPERATOR = String.raw`[-+−–×÷·*/^=<>≤≥≠≈±∪]|\\(?:times|cdot|div|pm|cup|approx|[lgn]eq?|in)\b`;
const OPENS_WITH_OPERATOR = new RegExp(`^(?:${OPERATOR})(?![\\d.$])|^[=<>+*/]`);
const ENDS_WITH_OPERATOR = new RegExp(`(?:${OPERATOR}|\\\\(?:${FUNCTION_NAMES}|sqrt))$`);
const SHORT_WORD = /^(?:st|nd|rd|th|is|so|to|of|it|he|we|be|as|at|by|on|or|up|an|if|no|do|go|me|my|us)$/;
const EDGE_OPERATORS = /^(?:[-+−–*/×÷•] |[=>≈:#] ?)+|(?: ?[-+−–*/×÷=<>:])+$/g;
const MODIFIER_BEFORE =
  /\b(?:minus|twice|half of|cube root of|sqrt|ln|(?<!the )log|sin|cos|tan|(?<!\d )(?:less|greater) than) $/;
const MODIFIER_AFTER =
  /^ (?:and a half|(?:squared|cubed)(?! [a-z])|thirds|(?:four|fif|six|seven|eigh|nin|ten)ths|(?:sin|cos|tan) \w+)\b/;

/** The numbers and formulas of a text, in order, without those that are denied as in "not 5". */
export function findMentions(text: string): Mention[] {
  const mentions: Mention[] = [];
  let start = 0;
  for (const match of text.matchAll(DELIMITED)) {
    const end = match.index + match[0].length;
    const content = match.slice(1).join("").trim();
    plainMentions(text, { start, end: match.index }, mentions);
    mentions.push({ start: match.index, end, text: content, isDelimited: true });
    start = end;
  }
  plainMentions(text, { start, end: text.length }, mentions);
  const measures = mentions
    .filter(({ start }) => !isDenied(text, start))
    .map((mention) => withUnit(mention, text));
  return joined(measures, text).map((mention) => withModifiers(mention, text));
}

export function isDenied(text: string, start: number): boolean {
  return /(?:\bnot|n't) $/.test(text.slice(Math.max(0, start - 5), start));
}

/** One value may be written in pieces: `12$\pi$`, `$2$ + $\sqrt3$`, "2 hours 30 minutes". */
function joined(mentions: Mention[], text: string): Mention[] {
  const wholes: Mention[] = [];
  for (const mention of mentions) {
    const last = wholes.at(-1);
    const gap = text.slice(last?.end, mention.start);
    if (last && last.text.length < 400 && arePieces(last, gap, mention)) {
      wholes[wholes.length - 1] = { ...last, end: mention.end, text: last.text + gap + mention.text };
    } else {
      wholes.push(mention);
    }
  }
  return wholes;
}

function arePieces(first: Mention, gap: string, second: Mention): boolean {
  if (gap === " " && [first, second].every(({ text }) => /^[\d.]+ [a-z]+$/.test(text))) return true;
  if (!first.isDelimited && !second.isDelimited) return false;
  return (
    /^ ?[+/×] ?$/.test(gap) ||
    (/^ ?$/.test(gap) && /\d$/.test(first.text) && /^\\(?:pi|sqrt|frac)/.test(second.text))
  );
}

/** Takes in the words without which it would be another number, as in "ln 2" and "2 and a half". */
function withModifiers(mention: Mention, text: string): Mention {
  const before = MODIFIER_BEFORE.exec(text.slice(Math.max(0, mention.start - 20), mention.start))?.[0] ?? "";
  const after = MODIFIER_AFTER.exec(text.slice(mention.end, mention.end + 20))?.[0] ?? "";
  return {
    ...mention,
    start: mention.start - before.length,
    end: mention.end + after.length,
    text: before + mention.text + after,
  };
}

/** Whether it holds a value, as `$AB$` and `$S_1$` do not. */
export function hasNumber({ text }: Mention): boolean {
  return /[\dπ∞¼-¾]|\\(?:pi|infty)|\bpi\b/.test(text.replace(/[a-zA-Z}]_(?:\{[^{}]*\}|\w)/g, ""));
}

/** Words that are maths join where an operator or an open bracket holds them together. */
function plainMentions(text: string, span: Span, mentions: Mention[]): void {
  let run: Span | undefined;
  const finish = (): void => {
    const mention = run && trimmed(text, run);
    if (mention && hasNumber(mention)) mentions.push(mention);
    run = undefined;
  };
  for (const { 0: word, index } of text.slice(span.start, span.end).matchAll(/[^\s"\p{Lo}，。：]{1,200}/gu)) {
    const start = span.start + index;
    const surroundings = text.slice(Math.max(0, start - 2), start + word.length + 3);
    const maths = mathsIn(word, /^[-+] | [-+] $/.test(surroundings));
    const sofar = run ? text.slice(run.start, start) : "";
    if (run && (maths?.start !== 0 || !continues(sofar, word))) finish();
    if (!maths) continue;
    run = { start: run?.start ?? start + maths.start, end: start + maths.end };
    if (maths.end < word.length) finish();
  }
  finish();
}

/** All of a word, or its number where letters follow or a label comes first: `5cm`, `3-day`, `total=7`. */
function mathsIn(word: string, isOperand: boolean): Span | undefined {
  // Two letters are a product after a coefficient or beside an operator, unless they are a unit or an ordinal.
  const pair = /^-?(\d*)([a-z]{2})(?:\^\d)?[.,]?$/.exec(word);
  const isProduct = pair && (pair[1] !== "" || isOperand) && !symbolOf(pair[2]) && !SHORT_WORD.test(pair[2]);
  if (isProduct) return { start: 0, end: word.length };
  if (/^m\^[23]\W*$/.test(word) && !isOperand) return undefined;
  if (!/\p{L}{2}/u.test(word.replace(NAME, " ").replace(/^[A-Z]{2,3}(?==|$)/, "")))
    return { start: 0, end: word.length };
  const match = /(?<=^[(*]*|[=:])[-−]?[$€£]?\d[\d,./]*(?<=\d)/.exec(word);
  return match ? { start: match.index, end: match.index + match[0].length } : undefined;
}

function continues(sofar: string, word: string): boolean {
  if (!sofar.endsWith(" ") || sofar.length > 400 || /[.?!] $|\n/.test(sofar)) return false;
  const before = sofar.trimEnd();
  const isGrouped = /(?:^|[^\d.,])\d{1,3}(?: \d{3})*$/.test(before) && /^\d{3}(?!\d)/.test(word);
  const isMixed = /\d$/.test(before) && /^(?:\d+\/\d|\\[dt]?frac|\\?sqrt|\\?pi\b|\\text|[√π%])/.test(word);
  const isOpen = (depths(before).at(-1) ?? 0) > 0;
  const isOperated =
    ENDS_WITH_OPERATOR.test(before.replace(/\*\*$/, "")) ||
    OPENS_WITH_OPERATOR.test(word.replace(/^\*\*/, ""));
  return isGrouped || isMixed || isOpen || isOperated;
}

/** Without the punctuation, emphasis and brackets of the sentence around it. */
function trimmed(text: string, run: Span): Mention {
  let value = text
    .slice(run.start, run.end)
    .replace(/^[*_`']+(?! )|(?<! )[.,;:?*_`']+$/g, "")
    .replace(EDGE_OPERATORS, "");
  // After a number at the end of a sentence, `!` is more often joy than a factorial.
  value = value.replace(/^([^!]*)!$/, "$1").replace(/^[a-zA-Z]\) /, "");
  const unclosed = depths(value).at(-1) ?? 0;
  if (unclosed > 0) value = value.replace(/^[([{]/, "");
  if (unclosed < 0) value = value.replace(/[.,]?[)\]}]$/, "");
  const start = run.start + text.slice(run.start, run.end).indexOf(value);
  return { start, end: start + value.length, text: value, isDelimited: false };
}

/** Takes in a unit or a scale that follows in words, so that "5 million" is not read as 5. */
function withUnit(mention: Mention, text: string): Mention {
  const after = text.slice(mention.end, mention.end + 40);
  const tail =
    /^ ?(?:(?:square|cubic) )?(?:%|[a-zA-Z]+(?:\.m\.)?)(?:[²³]|\^[23]| squared|(?:\/| per )[a-z]+)?/.exec(
      after,
    )?.[0];
  if (tail === undefined || /^ in\b/.test(tail)) return mention;
  const { amount, unit } = readMeasure(
    `1 ${tail
      .trim()
      .replace(/\^?[²2]$/, "^{2}")
      .replace(/\^?[³3]$/, "^{3}")}`,
  );
  if (unit === undefined && !amount.includes("10^")) return mention;
  return { ...mention, end: mention.end + tail.length, text: `${mention.text} ${tail.trim()}` };
}
