import { findSpans } from "../traces/sites.js";
import type { Span } from "../traces/span.js";
import { findBoxes, lastBoxed } from "./boxes.js";
import { lettersOf, readChoice } from "./choices.js";
import { findMentions, hasNumber, isDenied } from "./mentions.js";
import { numberedParts, partsOf, taggedParts, withTags } from "./parts.js";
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
  /** What an interpreter gave, or null for nothing. The response's own output blocks are then not read. */
  computed?: FinalAnswer | null;
  /** The response's Python blocks, for a caller that has found them already. */
  code?: readonly Span[];
}

const ANSWER_ELEMENT = /<((?:final_)?answer)>((?:(?!<\1>).)*?)<\/\1>/gis;
const NEXT_PROBLEM = /\n\n(?:(?:Q|Question|Problem|Human|User):|\[Question\])/;
const NAMED_OPTION = /\b(?:[Oo]ption|[Cc]hoice) \(?[A-Z]\b\)?|(?<![\w\\])\([A-Z]\)/g;
const REJECTED = /^ is (?:wrong|incorrect|false|not)\b/;

/** The answer that a response gives, by the policies of docs/evaluate.md. */
export function finalAnswer(response: string, context: AnswerContext = {}): FinalAnswer | undefined {
  const { options = [], parts = 1, truncated = false, code = findSpans(response).blocks } = context;
  const { text, output } = proseOf(response, code);
  // A base model goes on to set itself further problems, and to answer them.
  const next = text.search(NEXT_PROBLEM);
  const own = next > 0 && parts === 1 ? marked(text.slice(0, next), options, parts) : undefined;
  if (own) return own;

  const element = [...text.matchAll(ANSWER_ELEMENT)].map((match) => match[2].trim()).findLast(Boolean);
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
    (context.computed === undefined
      ? found(output === undefined ? undefined : printedAnswer(output), "output")
      : context.computed) ??
    unmarked(text, options, code.length === 0 ? "whole" : undefined)
  );
}

/** A reference as its final value. One that shows no working is kept whole. */
export function referenceAnswer(answer: string, options: readonly string[] = []): string {
  const text = answer.trim();
  const parts = readChoice(text, options) ? [] : numberedParts(text);
  return parts.length > 0
    ? withTags(parts.map((part) => reduced(part.trim(), options)))
    : reduced(text, options);
}

function reduced(text: string, options: readonly string[]): string {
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
  // An option on the first line is the answer, and the rest its reason, unless the options are being listed.
  const lines = options.length > 0 ? text.split("\n") : [];
  const isChoice = (line: string): boolean => {
    const choice = /^\W*[A-Z](?:\W*$|[.)] )/.test(line) ? readChoice(line, options) : undefined;
    return !!choice && (choice.value === undefined || lettersOf(choice.value, options).length > 0);
  };
  if (lines.length > 1 && lines.findLastIndex(isChoice) === 0) return { text: lines[0], origin: "statement" };

  const value = lastValue(text);
  const named = options.length > 0 ? [...text.matchAll(NAMED_OPTION)] : [];
  const option = named.findLast(
    ({ 0: name, index }) =>
      !isDenied(text, index) && !REJECTED.test(text.slice(index + name.length, index + 40)),
  );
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
