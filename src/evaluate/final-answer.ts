import { findSpans } from "../traces/sites.js";
import type { Span } from "../traces/span.js";
import { findBoxes, lastBoxed } from "./boxes.js";
import { lettersOf, readChoice } from "./choices.js";
import { findMentions, hasNumber } from "./mentions.js";
import { partsOf, taggedParts, withTags } from "./parts.js";
import { proseOf } from "./prose.js";
import { lastValue, statedAnswer } from "./statements.js";

/** Where an answer was found. */
export type Origin = "tags" | "box" | "statement" | "whole" | "output" | "last-value" | "execution";

export interface FinalAnswer {
  text: string;
  origin: Origin;
}

/** What is known of the problem and the response, apart from the reference's value. */
export interface AnswerContext {
  /** The texts of a multiple-choice question's options. */
  options?: readonly string[];
  /** How many parts the question has. */
  parts?: number;
  /** Whether the token limit cut the response off. */
  truncated?: boolean;
  /** The response's Python blocks, for a caller that has found them already. */
  code?: readonly Span[];
}

const ANSWER_ELEMENT = /<((?:final_)?answer)>((?:(?!<\1>).)*?)<\/\1>/gis;
const NAMED_OPTION = /\b(?:[Oo]ption|[Cc]hoice) \(?[A-Z]\b\)?|(?<![\w\\])\([A-Z]\)/g;

/** The answer that a response gives, by the policies of docs/evaluate.md. */
export function finalAnswer(response: string, context: AnswerContext = {}): FinalAnswer | undefined {
  const { options = [], parts = 1, truncated = false, code = findSpans(response).blocks } = context;
  const { text, output } = proseOf(response, code);
  const element = [...text.matchAll(ANSWER_ELEMENT)].at(-1)?.[2].trim();
  if (element) return marked(element, options, parts) ?? unmarked(element, options, "statement");

  // A statement that runs up to the cut may have lost digits, and the last number is one from the working.
  if (truncated)
    return marked(
      text.replace(/(?<=^|\n|\. )(?:(?!\. )[^\n])*$/, (cut) => closedIn(cut)),
      options,
      parts,
    );
  return (
    marked(text, options, parts) ??
    found(output === undefined ? undefined : printedAnswer(output), "output") ??
    unmarked(text, options, code.length === 0 ? "whole" : undefined)
  );
}

/** A reference as its final value. One that shows no working is kept whole. */
export function referenceAnswer(answer: string, options: readonly string[] = []): string {
  const text = answer.trim();
  const isWorked = /\n|\. /.test(text) && text.includes("=") && /[a-z]{2,} [a-z]{2,} [a-z]{2,}/.test(text);
  const working = proseOf(text, []).text;
  return marked(working, options, 1)?.text ?? (isWorked ? lastValue(working)?.text : undefined) ?? text;
}

/** The answer in what a program printed: its last line, or the last value in that line. */
export function printedAnswer(output: string): string | undefined {
  const line = output.trim().split("\n").at(-1)?.trim() ?? "";
  const isNoResult = /^(?:None|nan)?$|^\[?<.*>\]?$|^Text\(|^[\w.]*(?:Error|Exception|Warning)\b/.test(line);
  if (isNoResult) return undefined;
  const value = line
    .replace(/^(?:np\.\w+|array|Matrix)\((.*)\)$/, "$1")
    .replace(/Fraction\((-?\d+), (\d+)\)/g, "$1/$2");
  return marked(value, [], 1)?.text ?? unmarked(value, [], "whole")?.text;
}

function marked(text: string, options: readonly string[], parts: number): FinalAnswer | undefined {
  const tagged = taggedParts(text);
  if (tagged.length > 0) return { text: withTags(tagged), origin: "tags" };
  const boxes = findBoxes(text);
  if (boxes.length === 0) return found(statedAnswer(text, options), "statement");
  const last = lastBoxed(text, boxes);
  const isSpread = parts > 1 && boxes.length >= parts && !partsOf(boxes[boxes.length - 1].content, parts);
  return {
    text: isSpread ? withTags(boxes.slice(-parts).map(({ content }) => content)) : last,
    origin: "box",
  };
}

/** `whole` is the origin of a text that is nothing but an answer, where it could be one. */
function unmarked(text: string, options: readonly string[], whole?: Origin): FinalAnswer | undefined {
  if (whole && isBareAnswer(text, options)) return { text, origin: whole };
  const value = lastValue(text);
  const option = options.length > 0 ? [...text.matchAll(NAMED_OPTION)].at(-1) : undefined;
  // A number after the letter may be only its reason, as in "option B, which has 3 sides".
  const isOptionLast =
    option &&
    (!value ||
      value.start < option.index ||
      (!text.slice(option.index, value.start).includes("\n") && lettersOf(value.text, options).length === 0));
  return found(isOptionLast ? option[0] : value?.text, "last-value");
}

/** One line that is an option, a formula, or a few words without a number. */
function isBareAnswer(text: string, options: readonly string[]): boolean {
  if (text === "" || text.length > 500 || text.includes("\n")) return false;
  if (readChoice(text, options) || options.includes(text)) return true;
  const words = text.replace(
    /\\(?:text[a-z]*|mathrm|mbox|begin|end)\{[^{}]*\}|\\[a-zA-Z]+|\b(?:and|or|sqrt|pi)\b/g,
    " ",
  );
  if (!/\p{L}{3}|\p{Lo}|\b(?:is|so|it|of|to|be)\b/iu.test(words)) return true;
  return !findMentions(text).some(hasNumber) && text.split(" ").length <= 3;
}

/** A sentence that was cut off counts only if it has a closed box or tag. */
function closedIn(cut: string): string {
  return findBoxes(cut).length > 0 || taggedParts(cut).length > 0 ? cut : "";
}

function found(text: string | undefined, origin: Origin): FinalAnswer | undefined {
  return text === undefined ? undefined : { text, origin };
}
