const BRACKET = /\\(?:begin|[lr](?:floor|ceil)|end)(?![a-z])|\\[{}]|\\\\|[()[\]{}]/g;
const OPENING = /^(?:\\begin|\\l.*|\\?[([{])$/;

/** How many brackets of any kind enclose each character, since `(0, 1]` is a pair. A bracket is inside itself. */
export function depths(text: string): number[] {
  const changes = new Array<number>(text.length + 1).fill(0);
  for (const { 0: bracket, index } of text.matchAll(BRACKET)) {
    if (OPENING.test(bracket)) changes[index] += 1;
    else if (bracket !== "\\\\") changes[index + bracket.length] -= 1;
  }
  let depth = 0;
  return changes.map((change) => (depth += change));
}

export interface Split {
  pieces: string[];
  separators: string[];
}

/** Cuts at each match of a global pattern that is outside all brackets. */
export function splitOutside(text: string, separator: RegExp): Split {
  const depth = depths(text);
  const cuts = [...text.matchAll(separator)].filter(({ index }) => depth[index] === 0);
  const starts = [0, ...cuts.map((cut) => cut.index + cut[0].length)];
  return {
    pieces: starts.map((start, piece) => text.slice(start, cuts.at(piece)?.index).trim()),
    separators: cuts.map((cut) => cut[0].trim()),
  };
}

export interface Enclosure {
  open: string;
  inner: string;
  close: string;
}

/** The pair of brackets around a whole text; `(a)(b)` has none. */
export function enclosure(text: string): Enclosure | undefined {
  const match = /^(\\?[([{])(.*?)(\\?[)\]}])$/s.exec(text);
  if (!match) return undefined;
  const [, open, inner, close] = match;
  const depth = depths(inner.replace(/[)\]}]/g, "$& "));
  return depth.every((level) => level >= 0) ? { open, inner: inner.trim(), close } : undefined;
}

/** For each `{` or `(` that is closed, the position of its partner. */
export function partners(text: string, pair: "{}" | "()"): Map<number, number> {
  const closings = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: token, index } of text.matchAll(/\\[\\{}]|[{}()]/g)) {
    if (token === pair[0]) open.push(index);
    const start = token === pair[1] ? open.pop() : undefined;
    if (start !== undefined) closings.set(start, index);
  }
  return closings;
}

/** Rewrites the groups whose opening bracket ends a match of the global pattern `head`, innermost first. */
export function rewriteGroups(text: string, head: RegExp, rewrite: (inner: string) => string): string {
  return [...text.matchAll(head)].reduceRight((current, { 0: opening, index }) => {
    const start = index + opening.length;
    const end = partners(current, opening.endsWith("(") ? "()" : "{}").get(start - 1);
    if (end === undefined) return current;
    return current.slice(0, index) + rewrite(current.slice(start, end)) + current.slice(end + 1);
  }, text);
}
