import { splitItems } from "./answer.js";
import { LONGEST_FORMULA, normalise } from "./notation.js";

const TAGGED = /<(\d\d?)>((?:(?!<\/?\d\d?>).)*)<\/\1>/gs;
const NUMBERED = /(?:^|[,;]\s?|\s)(?:\\text\{)?\((\d|[a-h])\)\}?[.:]? ?(?=\S)/g;

/** The parts of `<1>5 cm</1><2>10 cm</2>`, by their numbers. Of two with one number, the later counts. */
export function taggedParts(text: string): string[] {
  const parts = new Map([...text.matchAll(TAGGED)].map(([, number, part]) => [Number(number), part.trim()]));
  return Array.from({ length: Math.max(0, ...parts.keys()) }, (_, index) => parts.get(index + 1) ?? "");
}

/** The parts of `(1) 5; (2) 10`, by their numbers, if it has two or more and nothing before them. */
export function numberedParts(text: string): string[] {
  const [before, ...pieces] = text.split(NUMBERED);
  const labels = pieces.filter((_, index) => index % 2 === 0);
  const order = labels.toSorted();
  const isCounted = ["123456789", "abcdefgh"].some((series) => series.startsWith(order.join("")));
  if (before !== "" || labels.length < 2 || !isCounted) return [];
  return order.map((label) => pieces[2 * labels.indexOf(label) + 1]);
}

export function withTags(parts: readonly string[]): string {
  return parts.map((part, index) => `<${index + 1}>${part}</${index + 1}>`).join("");
}

/** An answer as `count` parts, if it has that many: tagged, numbered as `(1) 5 (2) 10`, or listed. */
export function partsOf(answer: string, count: number): string[] | undefined {
  const tagged = taggedParts(answer);
  if (tagged.length > 0) return tagged.length === count ? tagged : undefined;
  if (count === 1) return [answer];
  if (answer.length > LONGEST_FORMULA) return undefined;

  const text = normalise(answer);
  const readings = [numberedParts(text), text.split(";"), splitItems(text, true), splitItems(text, false)];
  return readings.find((parts) => parts.length === count);
}
