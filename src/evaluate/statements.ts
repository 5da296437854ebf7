import { readChoice } from "./choices.js";
import { findMentions, hasNumber, type Mention } from "./mentions.js";

const ANSWER_IS =
  /(?<!\b(?:if|whether|suppose|assume) (?:that )?the )\b(?:answers?|(?:correct|right) (?:option|choice))[*"]*(?: to (?:the|this) \w+)? ?(?:(?:is|are|(?:would|should|must|will) be)\b(?! not\b)|[:：=])|\bfinal[ _]answer\b(?=[*"}]*(?::|\n))|^[#* ]{0,9}answer(?=\**\n)|答案[是为:：]|故选/gim;
/** GSM8K's mark. As a Markdown heading it has a title, and more text below. */
const HASHES = /^#### ?(?=[^\n]*(?![^])|(?!\d+\. )[-$\\(]*\d[^\n\p{L}]*$)|(?<=\S )#### ?/gmu;
/** On any other line than the last, `A:` opens a reply or an option. */
const LAST_LINE_A = /(?<=^|\n)A:(?=[^\n]*$)/g;

/** "5 or more" and "less than 5" are not 5. */
const BOUND = /\b(?:or|at) (?:more|less|fewer|least|most)\b|^(?:more|less|fewer|greater) than\b/i;
const REASON = /, | because | since /;
/** What makes the value before it the first term of a calculation. */
const OPERATION = /^ (?:[a-z]+ )?[-+×*/] $|^ (?:times|plus|over|divided by|out of|of|to|root) $/;
/** After a bold value, these show that the result is still to come. */
const CONCLUSION = /=|\b(?:so|is|are|total|gives?|makes?)\b.*\d/;
const EXPLANATION = /\n\W*(?:explanation|reason|solution|check)/i;
const ITEM = /^(?:[-*•]|\d\.) (.*)/;
const LIST_GAP = /^(?:,|,? ?(?:and|or)) ?$/;
const HEDGE = /^(?:(?:therefore|thus|then|approximately|about|exactly|simply|equal to|indeed|clearly),? )+/i;
const LETTER =
  /^(?:(?:[Oo]ption|[Cc]hoice) )?(?:\(([A-Z])\)|([A-HJ-Z])(?=[,:]? (?:because|since|as|which|is)\b|,|$))/;

/** What follows the last "the answer is", `####` or `A:` that is followed by anything. */
export function statedAnswer(text: string, options: readonly string[]): string | undefined {
  const patterns = options.length > 0 ? [ANSWER_IS, HASHES] : [ANSWER_IS, HASHES, LAST_LINE_A];
  const cues = patterns.flatMap((pattern) => [...text.matchAll(pattern)]);
  const answers = cues
    .sort((a, b) => b.index - a.index)
    .slice(0, 8)
    .map((cue) => statementAt(text, cue, options));
  // A remark such as "the answer is correct" does not replace the value before it.
  return answers.find((answer) => answer && answer.form !== "words")?.text ?? answers.find(Boolean)?.text;
}

/** The last number or formula of a text, unless another in its line is bold. */
export function lastValue(text: string): Mention | undefined {
  const mentions = findMentions(text).filter(hasNumber);
  const line = text.lastIndexOf("\n", mentions.at(-1)?.start);
  const isBold = ({ start }: Mention): boolean =>
    start > line && /\s\*\*$/.test(text.slice(Math.max(0, start - 3), start));
  const bold = mentions.findLast(isBold);
  const mention = bold && !CONCLUSION.test(text.slice(bold.end)) ? bold : mentions.at(-1);
  if (!mention) return undefined;
  const before = mentions.findLast(({ start }) => start < mention.start);
  const isPaired = before && /^,? (?:or|and) $/.test(text.slice(before.end, mention.start));
  if (isPaired && [before, mention].every(({ text }) => /^[a-z](?:_\w)? ?=/.test(text)))
    return { ...mention, start: before.start, text: `${before.text}, ${mention.text}` };
  if (mention.isDelimited) return mention;
  // In "3 eggs * 2 = 6" the words cut the left side short, and "pages 3-5" is no subtraction.
  return { ...mention, text: mention.text.replace(/^[^a-zA-Z<>]*= ?|^\d+[-–](?=\d+(?: |$))/, "") };
}

interface Statement {
  text: string;
  /** Words with no value in them, or a sentence that comes to its value only later. */
  form?: "words" | "sentence";
}

function statementAt(
  text: string,
  { 0: cue, index }: RegExpExecArray,
  options: readonly string[],
): Statement | undefined {
  const following = text.slice(index + cue.length, index + cue.length + 2000);
  const items = itemsOf(following).flatMap((item) => answerIn(firstSentence(item), options)?.text ?? []);
  const sentence = firstSentence(following);
  const answer: Statement | undefined =
    items.length > 0 ? { text: items.join("; "), form: "sentence" } : answerIn(sentence, options);
  if (!answer) return undefined;

  const isWorking =
    answer.form === "sentence" ||
    /\b\d+ ?=/.test(answer.text) ||
    (answer.form && sentence.split(" ").length > 3);
  const goesOn = /\d/.test(following.slice(following.indexOf(sentence) + sentence.length));
  // "The answer must be below 10" is a step of the working, and so is what follows an opening "Answer:".
  const isExpectation = /(?:should|must) be$/.test(cue) && answer.form !== undefined;
  const isHeading = isWorking && !/\d|final/i.test(text.slice(0, index) + cue) && !/(?:is|are)$/.test(cue);
  return goesOn && !EXPLANATION.test(following) && (isExpectation || isHeading) ? undefined : answer;
}

/** The items of a Markdown list that begins on the next line. */
function itemsOf(following: string): string[] {
  const [own, ...lines] = following.split(/\n\s*/);
  const items = lines.map((line) => ITEM.exec(line)?.[1]);
  const end = [...items, undefined].indexOf(undefined);
  return /^[\s:*]*$/.test(own) ? items.slice(0, Math.min(end, 10)).flatMap((item) => item ?? []) : [];
}

function firstSentence(text: string): string {
  const rest = text.replace(/^[\s:："}*]+/, "");
  const formulas = findMentions(rest).filter(({ isDelimited }) => isDelimited);
  const ends = [...rest.matchAll(/\n|"|(?<!\b[ap]\.m|\bsq)\.(?=\**(?:\s|$))|。/g)];
  const end = ends.find(({ index }) => !formulas.some(({ start, end }) => index > start && index < end));
  return rest.slice(0, end?.index).trim().replace(HEDGE, "");
}

function answerIn(emphasised: string, options: readonly string[]): Statement | undefined {
  const sentence = emphasised.replace(/(?<![\w)])\*\*|\*\*(?![\w(-])/g, "").trim();
  if (!/[\p{L}\p{N}]/u.test(sentence) || /^\W*\\boxed/.test(sentence)) return undefined;
  if (readChoice(sentence, options)) return { text: sentence };
  const letter = LETTER.exec(sentence)?.[0];
  if (letter !== undefined && readChoice(letter, options)) return { text: letter };

  if (BOUND.test(sentence.split(REASON)[0]) && !/\b(?:is|are)\b/.test(sentence))
    return { text: sentence, form: "sentence" };

  const mentions = findMentions(sentence);
  if (mentions.length === 0) {
    const text = sentence.split(REASON)[0];
    return text.length === 1 || /^(?:yes|no|true|false)$/i.test(text) ? { text } : { text, form: "words" };
  }
  // "5, because 2 + 3" opens with its answer, and "the area of $ABC$ is 5" closes with it.
  const lists = listsOf(mentions, sentence);
  const opens = mentions[0].start <= 1 && (hasNumber(mentions[0]) || lists.length === 1);
  const written = (list: Mention[]): string => list.map(({ text }) => text).join(", ");
  const isTerm =
    opens &&
    mentions.length > 1 &&
    OPERATION.test(sentence.slice(mentions[0].end, mentions[1].start)) &&
    hasNumber(mentions[1]);
  if (opens && !isTerm) return { text: written(lists[0]) };
  if (isTerm && !/=|\bis\b|, or\b/.test(sentence)) return { text: sentence };
  const isBold = ({ start, end }: Mention): boolean =>
    emphasised.includes(`**${sentence.slice(start, end).split(" ")[0]}`) &&
    !CONCLUSION.test(sentence.slice(end));
  const values = lists.filter((list) => list.some(hasNumber));
  const list = values.findLast((list) => list.some(isBold)) ?? values.at(-1) ?? lists[0];
  return { text: written(isTerm ? list.slice(-1) : list), form: "sentence" };
}

function listsOf(mentions: Mention[], sentence: string): Mention[][] {
  const lists: Mention[][] = [];
  for (const [index, mention] of mentions.entries()) {
    const gap = index === 0 ? "" : sentence.slice(mentions[index - 1].end, mention.start);
    if (LIST_GAP.test(gap)) lists[lists.length - 1].push(mention);
    else lists.push([mention]);
  }
  return lists;
}
