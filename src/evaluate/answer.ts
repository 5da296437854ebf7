import { depths, enclosure, splitOutside } from "./brackets.js";
import { spellingOf, withoutTextCommands } from "./notation.js";
import { isConstant, type Quantity, readQuantity } from "./quantity.js";

/** The shape of an answer. Whatever is not understood is text. */
export type Answer =
  | Quantity
  | { kind: "text"; text: string }
  /** Several values, a set, or a union. Only a bare list may be a tuple without its brackets. */
  | { kind: "list"; items: Answer[]; isBare: boolean; connective?: "and" | "or" }
  /** A tuple or an interval: `(1, 2)` is both. */
  | { kind: "tuple"; items: Answer[]; brackets: string }
  | { kind: "matrix"; rows: Answer[][] }
  | { kind: "ratio"; terms: Quantity[]; isClock: boolean }
  /** `x = 5` or `x \in (0, 1)`. */
  | { kind: "named"; name: string; value: Answer }
  /** An equation, or inequalities turned to run from small to large. */
  | { kind: "relation"; sides: Answer[]; signs: string[]; names: (string | undefined)[] };

const SEPARATOR = /(?:[,;] ?)?(?<![a-zA-Z\\])(?:and|or)(?![a-zA-Z])|[,;]/g;
const THOUSANDS = /(?<![\d.]|\d,)[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)/g;
const RELATION = /[=<>]|\\(?:le|ge|ne|approx|in)(?![a-zA-Z])/g;
const MATRIX = /^\\begin\{([pb]?matrix|array)\}(?:\{[lcr| ]+\})?((?:(?!\\begin).)*)\\end\{\1\}$/;
const CASES = /^\\begin\{cases\}(.*)\\end\{cases\}$/;
const MIRRORED: Partial<Record<string, string>> = { ">": "<", "\\ge": "\\le" };
const DEEPEST = 24;

/** Reads a normalised answer. `1,234` is one number unless `commas` says that they all separate. */
export function readAnswer(text: string, commas: "group" | "separate" = "group"): Answer {
  if (Math.max(...depths(text)) > DEEPEST) return { kind: "text", text };
  const items = readItems(text, commas === "group");
  if (items.length === 1) return items[0];
  const [first, second] = items;
  const connective = (["or", "and"] as const).find((word) => new RegExp(`\\b${word}\\b`).test(text));
  const isPair = items.length === 2 && connective === "and";
  const range = isPair ? (chained(first, second) ?? chained(second, first)) : undefined;
  return range ?? { kind: "list", items, isBare: true, connective };
}

/** "1 < x and x < 2" is one range, where "or" would make a union. */
function chained(lower: Answer, upper: Answer): Answer | undefined {
  if (lower.kind !== "relation" || upper.kind !== "relation") return undefined;
  const signs = [...lower.signs, ...upper.signs];
  const isShared = upper.names[0] !== undefined && upper.names[0] === lower.names.at(-1);
  if (!isShared || !signs.every((sign) => ["<", "\\le"].includes(sign))) return undefined;
  const sides = [...lower.sides, ...upper.sides.slice(1)];
  return { kind: "relation", sides, signs, names: [...lower.names, ...upper.names.slice(1)] };
}

/** The values that commas, semicolons, "and" or "or" separate. */
export function splitItems(text: string, hasThousands: boolean): string[] {
  const depth = depths(text);
  const joined = text.replace(THOUSANDS, (number, index: number) =>
    hasThousands && depth[index] === 0 ? number.replaceAll(",", "") : number,
  );
  return splitOutside(joined, SEPARATOR).pieces;
}

function readItems(text: string, hasThousands: boolean): Answer[] {
  return splitItems(text, hasThousands).flatMap(bothSigns).map(readItem);
}

/** Each ± is chosen freely, unless a ∓ ties the signs together. */
function bothSigns(text: string): string[] {
  const count = text.match(/\\pm(?![a-z])/g)?.length ?? 0;
  if (count === 0 || count > 3 || /\\?\{.*\}$/y.test(text)) return [text];
  if (text.includes("\\mp")) {
    return ["+-", "-+"].map(([pm, mp]) => text.replaceAll("\\pm", pm).replaceAll("\\mp", mp));
  }
  return ["+", "-"].flatMap((sign) => bothSigns(text.replace("\\pm", sign)));
}

function readItem(text: string): Answer {
  return (
    readRelation(text) ??
    readPoint(text) ??
    readUnion(text) ??
    readEnvironment(text) ??
    readBracketed(text) ??
    readRatio(text) ??
    readQuantity(text) ?? { kind: "text", text }
  );
}

function readRelation(text: string): Answer | undefined {
  const { pieces, separators: signs } = splitOutside(text, RELATION);
  if (signs.length === 0) return undefined;
  const [first] = pieces;
  const name = nameOf(first);

  if (signs.every((sign) => ["=", "\\approx", "\\in"].includes(sign))) {
    // In `x = 1/3 \approx 0.33` the exact value is the answer.
    const value = readItem(pieces[signs.lastIndexOf("=") + 1 || 1]);
    if (name !== undefined) return { kind: "named", name, value };
    const left = readItem(first);
    const isEquation = signs.length === 1 && left.kind === "quantity" && !isConstant(left);
    if (left.kind === "quantity" && isConstant(left) && !signs.includes("=")) return left;
    const isWorking = signs.length > 1 || (value.kind === "quantity" && isConstant(value));
    if (!isEquation && isWorking) return value;
  }

  const isDescending = signs.every((sign) => sign in MIRRORED);
  const sides = isDescending ? pieces.toReversed() : pieces;
  return {
    kind: "relation",
    sides: sides.map(readItem),
    signs: isDescending ? signs.map((sign) => MIRRORED[sign] ?? sign).reverse() : signs,
    names: sides.map(nameOf),
  };
}

/** What labels a value and does no arithmetic: `x_1`, `f(x)`, `\angle ABC`, `|AB|`, `(p, q)`, `AB : CD`, "area". */
function nameOf(side: string): string | undefined {
  const name = spellingOf(side).replace(/_\{(\w)\}/g, "_$1");
  const bare = name
    .replace(/_(?:\{[^{}]*\}|\w)|(?<=^[a-zA-Z]'?)\([^()]*\)$|(?<=angle)\d/g, "")
    .replace(/^\\frac(?=\{[A-Z]+\}\{[A-Z]+\}$)/, "");
  const isArithmetic = /[\d+\-^!]|\\(?:frac|sqrt|cdot|pi|infty)|^[a-z]{2}$|^\|[a-z]\|$/.test(bare);
  return /\p{L}/u.test(bare) && !isArithmetic ? name : undefined;
}

/** `P(1, 2)`. */
function readPoint(text: string): Answer | undefined {
  const match = /^([A-Z](?:'|_\{?\w\}?)?) ?(\(.*,.*\))$/.exec(text);
  const value = match ? readBracketed(match[2]) : undefined;
  return match && value ? { kind: "named", name: match[1], value } : undefined;
}

function readUnion(text: string): Answer | undefined {
  const { pieces } = splitOutside(text, /\\cup(?![a-z])|(?<=[)\]] ?)U(?= ?[([])/g);
  return pieces.length > 1 ? { kind: "list", items: pieces.map(readItem), isBare: false } : undefined;
}

function readEnvironment(text: string): Answer | undefined {
  const rowsOf = (body: string): string[] => splitOutside(body, /\\\\/g).pieces.filter((row) => row !== "");
  const system = CASES.exec(text);
  if (system && !system[1].includes("&")) {
    return { kind: "list", items: rowsOf(system[1].replace(/, ?(?=\\\\)/g, "")).map(readItem), isBare: true };
  }
  const matrix = MATRIX.exec(text);
  if (!matrix) return undefined;
  return {
    kind: "matrix",
    rows: rowsOf(matrix[2]).map((row) => splitOutside(row, /&/g).pieces.map(readItem)),
  };
}

function readBracketed(text: string): Answer | undefined {
  const enclosed = enclosure(text);
  if (!enclosed) return undefined;
  const { open, inner, close } = enclosed;
  // `(12,102)` is a pair, and only a space after the other commas shows that `(1,000, 2)` is one too.
  const hasThousands = inner.includes(", ") || /,0\d\d/.test(inner);
  if (open.endsWith("{")) {
    const condition = /^[a-z] ?(?:\||:|\\mid)(.+)$/.exec(inner);
    if (condition) return readAnswer(condition[1].trim());
    const items = inner === "" ? [] : readItems(inner, hasThousands);
    return items.length === 1 ? items[0] : { kind: "list", items, isBare: false };
  }
  const items = splitItems(inner, hasThousands).map(readItem);
  if (items.length === 1) return ["()", "[]"].includes(open + close) ? items[0] : undefined;
  const rows = items.flatMap((item) => (item.kind === "tuple" && item.brackets === "[]" ? [item.items] : []));
  return open === "[" && rows.length === items.length
    ? { kind: "matrix", rows }
    : { kind: "tuple", items, brackets: open + close };
}

function readRatio(text: string): Answer | undefined {
  const { pieces } = splitOutside(text, /:/g);
  if (pieces.length < 2) return undefined;
  const terms = pieces.map(readQuantity);
  if (!terms.every((term) => term !== undefined)) return undefined;
  return { kind: "ratio", terms, isClock: /^\d\d?:[0-5]\d(?!\d)/.test(withoutTextCommands(text)) };
}
