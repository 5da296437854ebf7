import { lineBefore, matchAt } from "./excerpt.js";
import type { Span } from "./span.js";
import { ELEMENT_TAG } from "./tags.js";

/** A key and the strings that follow it, alone or in an array. Spans lie between the quotes. */
export interface Member {
  key?: Span;
  values: Span[];
}

export interface JsonReading {
  members: Member[];
  end: number;
  isWhole: boolean;
}

const KEY = String.raw`(?:"[^"\\\r\n]{1,60}"|'[\w ]{1,60}')\s{0,8}:`;
const START = new RegExp(String.raw`(?:\[\s{0,40}){0,2}\{\s{0,40}${KEY}|\[\s{0,40}"|${KEY}`, "g");
const OPENS_LINE = new RegExp(String.raw`(?:^[\s>*-]*|${ELEMENT_TAG}\s*)$`, "i");

/** Models break lines inside strings, use single quotes, and are cut off, so `JSON.parse` would not do. */
const TOKEN =
  /(\s*)(?:(["'])((?:[^\\"']+|\\[^]?|(?!\2)["'])*)(\2?)|([{}[\]])|[,:]|-?\d[\d.eE+-]*|true|false|null|None|\/\/.*)/y;
const COLON = /\s*:/y;
const FURTHER_KEY = new RegExp(`,? {0,8}${KEY}`, "y");
const NEXT_KEY = new RegExp(String.raw`(?=${KEY})|[\r\n]|$`, "g");

/** Where JSON, or a `"key":` line without braces, opens a line or an element or follows a colon. */
export function findJsonStarts(text: string): number[] {
  const starts = [...text.matchAll(START)].map((match) => match.index);
  return starts.filter((start) => {
    const before = lineBefore(text, start);
    return OPENS_LINE.test(before) || (/[[{]/.test(text[start]) && before.trimEnd().endsWith(":"));
  });
}

/** The strings of the JSON value, or of the one key and its value, that starts at an index. */
export function readJson(text: string, start: number): JsonReading {
  const members: Member[] = [{ values: [] }];
  let depth = 0;
  let end = start;
  let isWhole = true;
  let awaitsValue = false;
  do {
    const token = matchAt(TOKEN, text, end);
    if (!token) {
      // An unescaped quote leaves the rest of a string outside it; that is neither prose nor sound code.
      const resumption = depth > 0 ? matchAt(NEXT_KEY, text, end) : null;
      isWhole &&= depth === 0;
      end = resumption?.index ?? end;
      if (resumption?.[0] === "" && end < text.length) {
        continue;
      }
      break;
    }
    const [whole, space] = token;
    const [inside, bracket] = [token.at(3), token.at(5)];
    const from = end + space.length + 1;
    end += whole.length;
    awaitsValue = whole.endsWith(":") && inside === undefined;
    if (inside !== undefined) {
      const span = { start: from, end: from + inside.length };
      awaitsValue = matchAt(COLON, text, end) !== null;
      if (awaitsValue) {
        members.push({ key: span, values: [] });
      } else {
        members[members.length - 1].values.push(span);
      }
      isWhole &&= token[4] !== "";
    } else if (bracket === "{" || bracket === "[") {
      depth += 1;
    } else if (bracket !== undefined) {
      depth -= 1;
      members.push({ values: [] });
    }
  } while (depth > 0 || awaitsValue || matchAt(FURTHER_KEY, text, end));
  return { members, end, isWhole };
}
