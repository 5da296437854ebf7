import type { Span } from "../traces/span.js";
import { partners } from "./brackets.js";

export interface Box extends Span {
  content: string;
}

const BOX = /\\(?:boxed|fbox|framebox)(?: ?\{| ([^\s${}]+))/g;
/** What may lie between two boxes of one answer, once the LaTeX around it is gone: `, y =` or `and`. */
const CONNECTIVE = /^(?:[,;]|[,;]?(?:and|or))(?:[a-zA-Z](?:_\w+)?=)?$/;
const NAME = /(?<![\w\\])[a-zA-Z](?:_\w)? ?= ?$/;

/** The outermost boxes that are closed and hold something, in order. A prompt's `\boxed{}` is often echoed. */
export function findBoxes(text: string): Box[] {
  const closings = partners(text, "{}");
  const boxes: Box[] = [];
  for (const match of text.matchAll(BOX)) {
    const opened = match.index + match[0].length;
    const bare = match.at(1);
    const closing = bare === undefined ? closings.get(opened - 1) : opened - 1;
    if (closing === undefined || match.index < (boxes.at(-1)?.end ?? 0)) continue;
    const content = (bare ?? text.slice(opened, closing)).trim();
    if (!/^[\s.?]*$/.test(content)) boxes.push({ start: match.index, end: closing + 1, content });
  }
  return boxes;
}

/** The last box, with those that only a comma, "and" or "or" part from it. */
export function lastBoxed(text: string, boxes: readonly Box[]): string {
  const first = boxes.findLastIndex((box, index) => {
    const gap = text.slice(boxes.at(index - 1)?.end, box.start);
    return index === 0 || !CONNECTIVE.test(gap.replace(/\\(?:text|q?quad|[()[\],; ])|[\s${}]/g, ""));
  });
  const joined = boxes.slice(first);
  const isRepeated = joined.every(({ content }) => content === joined[0].content);
  if (isRepeated) return withFactors(text, joined[joined.length - 1]);
  const nameOf = ({ start }: Box): string => NAME.exec(text.slice(Math.max(0, start - 12), start))?.[0] ?? "";
  const names = joined.map(nameOf);
  const areNamed = !names.includes("") && new Set(names).size > 1;
  return joined.map((box, index) => (areNamed ? names[index] : "") + withFactors(text, box)).join(", ");
}

/** A sign or a factor may be left outside, as in `-\boxed{12}\pi`. */
function withFactors(text: string, { start, end, content }: Box): string {
  const isNegated = /[=$(] ?-$/.test(text.slice(Math.max(0, start - 3), start));
  const factor = /^ ?(?:\\pi\b|\\sqrt\{\d+\})/.exec(text.slice(end, end + 20))?.[0] ?? "";
  return isNegated || factor ? `${isNegated ? "-" : ""}(${content})${factor}` : content;
}
