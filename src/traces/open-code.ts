import { lineBefore } from "./excerpt.js";
import { findCandidates } from "./markers.js";
import { isKeyword, type Statement, statementsOf } from "./statements.js";

/** A call, a subscript, an assignment, a cut-off `plt.`, a string or a notebook's magic. */
const OPENS_LIKE_CODE =
  /^[\p{L}\p{N}_][\p{L}\p{N}_.]*(?:[([]|(?:, ?\w+)* ?[-+*/]?=)|^[a-z_][\w.]*\.$|^["'%!]/u;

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
    if (comments.some(isHeading) || opensWithMarker(text, statement) || isProse(line, statement)) {
      return end;
    }
    previousEnd = statement.end;
    if (statement.kind !== "inert") {
      const comment = /^[ \t]*#[^\r\n]*/.exec(text.slice(statement.end))?.[0] ?? "";
      end = statement.end + comment.length;
    }
  }
  // What is left is comments and inert lines: code that was cut off, or a closing "Answer: 5" or heading.
  const rest = text.slice(end).split("\n");
  return rest.some((line) => /^\p{Lu}\p{L}*:/u.test(line) || isHeading(line)) ? end : text.length;
}

/** Whether a text of unknown language is a program: all of it parses, and some of it does something. */
export function isProgram(statements: Statement[]): boolean {
  return (
    statements.some(({ kind }) => kind === "active") && statements.every(({ kind }) => kind !== "broken")
  );
}

/** One # opens a comment, but several before a marker are a heading. */
function isHeading(line: string): boolean {
  return line.startsWith("##") && findCandidates(line, {}).length > 0;
}

/** A marker may well parse: `Step #2` is a name and a comment. */
function opensWithMarker(text: string, { start }: Statement): boolean {
  const isIndented = lineBefore(text, start) !== "";
  return !isIndented && findCandidates(text.slice(start, start + 120), {}).at(0)?.opening === 0;
}

function isProse(line: string, { kind }: Statement): boolean {
  if (kind !== "broken") {
    // `Check: x = 5` is also an annotated assignment.
    return /^\p{Lu}\p{Ll}+(?:_\w+)?: /u.test(line);
  }
  const first = /^[\p{L}\p{N}_]+/u.exec(line)?.[0] ?? "";
  return !isKeyword(first) && !OPENS_LIKE_CODE.test(line);
}
