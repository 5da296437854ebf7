import type { Span } from "./span.js";

/** Text from a response, perhaps unescaped, that knows where it came from. */
export interface Excerpt {
  text: string;
  /** The offset in the response of an index into `text`, from 0 to its length inclusive. */
  origin: (index: number) => number;
}

const ESCAPES: Record<string, string | undefined> = {
  n: "\n",
  r: "\r",
  t: "\t",
  b: "\b",
  f: "\f",
  "/": "/",
  "\\": "\\",
  '"': '"',
  "'": "'",
};

export function slice(excerpt: Excerpt, { start, end }: Span): Excerpt {
  return { text: excerpt.text.slice(start, end), origin: (index) => excerpt.origin(start + index) };
}

/** A span of an excerpt as a span of the response. */
export function locate(excerpt: Excerpt, { start, end }: Span): Span {
  return { start: excerpt.origin(start), end: excerpt.origin(end) };
}

/** A span without the white space at its ends. */
export function trimmed(text: string, { start, end }: Span): Span {
  const rest = text.slice(start, end).trimStart();
  return { start: end - rest.length, end: end - rest.length + rest.trimEnd().length };
}

/** The inside of a JSON string. An unknown escape, such as LaTeX's `\(`, stays as it is. */
export function unescaped(excerpt: Excerpt): Excerpt {
  const starts: number[] = [];
  let text = "";
  for (const { 0: unit, index } of excerpt.text.matchAll(/\\u[\da-fA-F]{4}|\\["'\\/bfnrt]|[^]/g)) {
    starts.push(index);
    text += unit.length === 1 ? unit : (ESCAPES[unit[1]] ?? String.fromCharCode(parseInt(unit.slice(2), 16)));
  }
  starts.push(excerpt.text.length);
  return { text, origin: (index) => excerpt.origin(starts[index]) };
}

/** Excerpts as the lines of one. */
export function joinLines(lines: Excerpt[]): Excerpt {
  const origins = lines.flatMap(({ text, origin }) =>
    Array.from({ length: text.length + 1 }, (_, index) => origin(index)),
  );
  return { text: lines.map(({ text }) => text).join("\n"), origin: (index) => origins[index] };
}

/** The match of a sticky pattern at an index. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** What precedes an index on its line. Only the last 200 units, so that a long line costs no more. */
export function lineBefore(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - 200), index);
  return before.slice(Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1);
}
