import { readChoice } from "./choices.js";
import { findMentions, hasNumber, type Mention } from "./mentions.js";

const ANSWER_IS =
  /\b(?:answers?|(?:correct|right) (?:option|choice))[*"]*(?: to (?:the|this) \w+)? ?(?:(?:is|are|(?:would|should|must|will) be)\b(?! not\b)|[:：=])|\bfinal[ _]answer\b(?=[*"}]*(?::|\n))|^[#* ]{0,9}answer(?=\**\n)|答案[是为:：]/gim;
/** GSM8K's mark. As a Markdown heading it has a title, and more text below. */
const HASHES = /^#### ?(?=[^\n]*(?![^])|(?!\d+\. )[-$\\(]*\d[^\n\p{L}]*$)|(?<=\S )#### ?/gmu;
/** On any other line than the last, `A:` opens a reply or an option. */
const LAST_LINE_A = /(?<=^|\n)A:(?=[^\n]*$)/g;

/** "5 or more" and "less than 5" are not 5. */
const BOUND = /\b(?:or|at) (?:more|less|fewer|least|most)\b|^(?:more|less|fewer|greater) than\b/i;
const REASON = /, | because | since /;
const LIST_GAP = /^(?:,|,? ?(?:and|or)) ?$/;
const HEDGE = /^(?:(?:therefore|thus|then|approximately|about|exactly|simply|equal to|indeed|clearly),? )+/i;
const LETTER =
  /^(?:(?:[Oo]ption|[Cc]hoice) )?(?:\(([A-Z])\)|([A-HJ-Z])(?=[,:]? (?:because|since|as|which|is)\b|,|$))/;

/** What follows the last "the answer is", `####` or `A:` that is followed by anything. */
export function statedAnswer(text: string, options: readonly string[]): string | undefined {
  const patterns = options.length > 0 ? [ANSWER_IS, HASHES] : [ANSWER_IS, HASHES, LAST_LINE_A];
  const cues = patterns.flatMap((pattern) => [...text.matchAll(pattern)]);
  const starts = cues.map(({ 0: cue, index }) => index + cue.length).sort((a, b) => b - a);
  const answers = starts.slice(0, 8).map((start) => answerIn(sentenceAt(text, start), options));
  // A remark such as "the answer is correct" does not replace the value before it.
  return answers.find((answer) => answer && !answer.isWords)?.text ?? answers.find(Boolean)?.text;
}

/** The last number or formula of a text. */
export function lastValue(text: string): Mention | undefined {
  const mention = findMentions(text).findLast(hasNumber);
  if (!mention || mention.isDelimited) return mention;
  // In "3 eggs * 2 = 6" the words cut the left side short, and "pages 3-5" is no subtraction.
  return { ...mention, text: mention.text.replace(/^[^a-zA-Z<>]*= ?|^\d+[-–](?=\d+(?: |$))/, "") };
}

function sentenceAt(text: string, start: number): string {
  const rest = text
    .slice(start, start + 2000)
    .replace(/^[\s:："}*]+/, "")
    .replace(/(?<![\w)])\*\*|\*\*(?![\w(-])/g, "");
  const formulas = findMentions(rest).filter(({ isDelimited }) => isDelimited);
  const ends = [...rest.matchAll(/\n|"|(?<!\b[ap]\.m|\bsq)\.(?=\s|$)|。/g)];
  const end = ends.find(({ index }) => !formulas.some(({ start, end }) => index > start && index < end));
  return rest.slice(0, end?.index).trim().replace(HEDGE, "");
}

function answerIn(
  sentence: string,
  options: readonly string[],
): { text: string; isWords?: true } | undefined {
  if (!/[\p{L}\p{N}]/u.test(sentence) || /^\W*\\boxed/.test(sentence)) return undefined;
  if (readChoice(sentence, options)) return { text: sentence };
  const letter = LETTER.exec(sentence)?.[0];
  if (letter !== undefined && readChoice(letter, options)) return { text: letter };

  if (BOUND.test(sentence.split(REASON)[0]) && !/\b(?:is|are)\b/.test(sentence)) return { text: sentence };

  const mentions = findMentions(sentence);
  if (mentions.length === 0) {
    const text = sentence.split(REASON)[0];
    return text.length === 1 || /^(?:yes|no|true|false)$/i.test(text) ? { text } : { text, isWords: true };
  }
  // "5, because 2 + 3" opens with its answer, and "the area of $ABC$ is 5" closes with it.
  const lists = listsOf(mentions, sentence);
  const opens = mentions[0].start <= 1 && (hasNumber(mentions[0]) || lists.length === 1);
  const list = opens ? lists[0] : (lists.findLast((values) => values.some(hasNumber)) ?? lists[0]);
  return { text: list.map(({ text }) => text).join(", ") };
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
