import { lineBefore, matchAt } from "./excerpt.js";
import type { Span } from "./span.js";

export interface Fence {
  /** The opening backticks or tildes. */
  opener: Span;
  language: "python" | "json" | "untagged" | "other";
  body: Span;
  /** Past the closing fence. A block that is never closed ends at the next block, or with the text. */
  end: number;
  isClosed: boolean;
  /** Whether its lines open with Markdown's `>`. */
  isQuoted: boolean;
}

const LINE_PREFIX = /^[\s>]*(?:(?:[-+*]|\d{1,3}[.)])\s+)?$/;
const ONE_LINE = /(?:(python3?|py)[ \t]+)?([^`\r\n]*)`{3,}/iy;
const INFO = /[ \t]*\{?\.?([\w+#-]*)([^\r\n]{0,200})(?:\r\n?|\n|$)/y;
const REOPENING = /(?:[a-z][\w+#-]{0,20}| (?:python|output))[ \t]*(?:[\r\n]|$)/iy;
const LINE_END = /[ \t]*(?:[\r\n]|<\/|$)/y;
const OUTPUT_LABEL =
  /(?:^|\n)\W*(?:[\w ]{0,40} )?(?:output|outputs|prints|stdout)(?: is| will be| would be)?\W*$/i;

/** Every run of backticks or tildes that could open a block. */
export function findFenceRuns(text: string): Span[] {
  return [...text.matchAll(/`{3,}|~{3,}/g)].map(({ 0: run, index }) => ({
    start: index,
    end: index + run.length,
  }));
}

/** The outermost blocks of a text, in order. */
export function findFences(text: string): Fence[] {
  const fences: Fence[] = [];
  for (const run of findFenceRuns(text)) {
    const fence = run.start >= (fences.at(-1)?.end ?? 0) ? readFence(text, run) : undefined;
    if (fence) fences.push(fence);
  }
  return fences;
}

/** The block that a run opens, if it opens one. */
export function readFence(text: string, opener: Span): Fence | undefined {
  const before = lineBefore(text, opener.start);
  const oneLine = text[opener.start] === "`" && matchAt(ONE_LINE, text, opener.end);
  if (oneLine) {
    const end = opener.end + oneLine[0].length;
    const bodyEnd = text.indexOf("`", opener.end);
    const body = { start: bodyEnd - oneLine[2].length, end: bodyEnd };
    return {
      opener,
      language: oneLine.at(1) ? "python" : "other",
      body,
      end,
      isClosed: true,
      isQuoted: false,
    };
  }
  const info = matchAt(INFO, text, opener.end);
  if (!info) {
    return undefined;
  }
  const [line, tag, rest] = info;
  const opensLine = LINE_PREFIX.test(before);
  // Models also open a block at the end of a sentence or of a marker.
  const endsLine =
    text[opener.start] === "`" && rest.trim() === "" && (tag !== "" || /[:>*]\s*$/.test(before));
  if (!opensLine && !endsLine) {
    return undefined;
  }
  const start = opener.end + line.length;
  const { bodyEnd, end, isClosed } = findClosing(text, opener, start, before.length);
  const isOutput = OUTPUT_LABEL.test(text.slice(Math.max(0, opener.start - 80), opener.start));
  const language = languageOf(tag);
  return {
    opener,
    language: isOutput && language !== "python" ? "other" : language,
    body: { start, end: bodyEnd },
    end,
    isClosed,
    isQuoted: opensLine && before.includes(">"),
  };
}

function languageOf(tag: string): Fence["language"] {
  if (/^(?:i?python3?|py3?|step_code)$/i.test(tag)) {
    return "python";
  }
  if (/^json[lc5]?$/i.test(tag)) {
    return "json";
  }
  return tag === "" ? "untagged" : "other";
}

function findClosing(
  text: string,
  opener: Span,
  from: number,
  column: number,
): { bodyEnd: number; end: number; isClosed: boolean } {
  const isBackticks = text[opener.start] === "`";
  const runs = new RegExp(`${text[opener.start]}{${opener.end - opener.start},}`, "g");
  runs.lastIndex = from;
  for (const { 0: run, index } of text.matchAll(runs)) {
    const before = lineBefore(text, index);
    const end = index + run.length;
    const endsLine = matchAt(LINE_END, text, end) !== null;
    // As in CommonMark, a fence that is indented four columns further is content, as in a docstring.
    if (/^[\s>]*$/.test(before) && before.length < column + 4) {
      const bodyEnd = Math.max(from, index - before.length);
      if (matchAt(REOPENING, text, end)) {
        return { bodyEnd, end: index, isClosed: run.length >= 2 * (opener.end - opener.start) };
      }
      if (isBackticks || endsLine) {
        return { bodyEnd, end, isClosed: true };
      }
    } else if (isBackticks && endsLine && /\S$/.test(before)) {
      return { bodyEnd: index, end, isClosed: true };
    }
  }
  return { bodyEnd: text.length, end: text.length, isClosed: false };
}
