import { findMarkerAtStart } from "./markers.js";
import { isKeyword, type Statement, statementsOf } from "./statements.js";

/** The length of the Python that a text opens with, for code that has no closing fence or tag. */
export function codeLength(text: string): number {
  let end = 0;
  let previousEnd = 0;
  for (const statement of statementsOf(text)) {
    const line = text.slice(statement.start, statement.end);
    const comments = text
      .slice(previousEnd, statement.start)
      .split("\n")
      .slice(previousEnd === 0 ? 0 : 1);
    // One # opens a comment, but several before a marker are a heading.
    const isAfterHeading = comments.some((comment) => comment.startsWith("##") && findMarkerAtStart(comment));
    if (isAfterHeading || isProse(line, statement)) {
      return end;
    }
    previousEnd = statement.end;
    if (statement.kind !== "inert") {
      const comment = /^[ \t]*#[^\r\n]*/.exec(text.slice(statement.end))?.[0] ?? "";
      end = statement.end + comment.length;
    }
  }
  // What is left is comments and inert lines: code that was cut off, or a closing "Answer: 5".
  const isCutOff = end > 0 && !/^(?:\p{Lu}\p{L}*:|#+ )/mu.test(text.slice(end));
  return isCutOff ? text.length : end;
}

/** Whether a text of unknown language is a program: all of it parses, and some of it does something. */
export function isProgram(statements: Statement[]): boolean {
  return (
    statements.some(({ kind }) => kind === "active") && statements.every(({ kind }) => kind !== "broken")
  );
}

function isProse(line: string, { kind }: Statement): boolean {
  if (kind !== "broken") {
    // `Step: x = 5` is also an annotated assignment.
    return /^\p{Lu}\p{Ll}+(?:_\w+)?: |^step\w*:/u.test(line);
  }
  const first = /^[\p{L}\p{N}_]+/u.exec(line)?.[0] ?? "";
  const opensLikeCode =
    isKeyword(first) || /^[\p{L}_][\p{L}\p{N}_.]*(?:[([]|(?:, ?\w+)* ?[-+*/]?=)|^["'%!]/u.test(line);
  return !opensLikeCode;
}
