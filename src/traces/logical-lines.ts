import { lineBefore } from "./excerpt.js";
import type { Span } from "./span.js";

interface Lexeme extends Span {
  text: string;
}

/** A string that is never closed runs to the end of its line, or of the code if it is triple-quoted. */
const LEXEME = new RegExp(
  [
    /#[^\r\n]*/,
    /\\\r?\n/,
    /"""(?:[^\\"]+|\\[^]?|"(?!""))*(?:""")?/,
    /'''(?:[^\\']+|\\[^]?|'(?!''))*(?:''')?/,
    /"(?:[^\\"\r\n]+|\\\r\n|\\[^]?)*"?/,
    /'(?:[^\\'\r\n]+|\\\r\n|\\[^]?)*'?/,
    /[\p{L}\p{N}_]+|[\r\n]|\S/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gu",
);

const ENDS_VALUE = /^(?!(?:and|or|not|in|is|if|else|for|lambda|await)$)[\p{L}\p{N}_)\]}"']/u;
const STARTS_NAME = /^[\p{L}_]/u;

/** Python's logical lines, without comments at their ends: a line break in brackets or a string ends none. */
export function logicalLines(code: string): Span[] {
  const lexemes = lexemesOf(code);
  const unclosed = unclosedBrackets(lexemes);
  const lines: Span[] = [];
  let line: Span | undefined;
  let previous = "";
  let depth = 0;
  let isDangling = false;
  let isAfterBreak = false;
  for (const lexeme of lexemes) {
    if (lexeme.text === "\n" || lexeme.text === "\r") {
      isAfterBreak = true;
      continue;
    }
    if (
      !line ||
      (isAfterBreak && depth === 0 && (!isDangling || startsAfresh(code, line, previous, lexeme)))
    ) {
      line = { start: lexeme.start, end: lexeme.end };
      lines.push(line);
      isDangling = false;
    }
    if (unclosed.has(lexeme)) {
      isDangling = true;
    } else {
      depth = Math.max(0, depth + nesting(lexeme));
    }
    line.end = lexeme.end;
    previous = lexeme.text;
    isAfterBreak = false;
  }
  return lines;
}

/** Words, strings, line breaks and single signs; no comments. */
export function lexemesOf(code: string): Lexeme[] {
  return [...code.matchAll(LEXEME)]
    .filter(([text]) => !/^#|^\\\r?\n/.test(text))
    .map(({ 0: text, index }) => ({ text, start: index, end: index + text.length }));
}

function nesting({ text }: Lexeme): number {
  return Number("([{".includes(text)) - Number(")]}".includes(text));
}

function unclosedBrackets(lexemes: Lexeme[]): Set<Lexeme> {
  const open: Lexeme[] = [];
  for (const lexeme of lexemes) {
    if (nesting(lexeme) > 0) {
      open.push(lexeme);
    } else if (nesting(lexeme) < 0) {
      open.pop();
    }
  }
  return new Set(open);
}

/**
 * After a bracket that is never closed, `color="red",` is still an argument and no assignment. A new statement
 * begins only where nothing could continue the old one: a name after a finished value, indented no further.
 */
function startsAfresh(code: string, line: Span, previous: string, next: Lexeme): boolean {
  const isIndented = lineBefore(code, next.start).length > lineBefore(code, line.start).length;
  return !isIndented && ENDS_VALUE.test(previous) && STARTS_NAME.test(next.text);
}
