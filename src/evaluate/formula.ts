import { createContext, Script } from "node:vm";
import { ComputeEngine } from "@cortex-js/compute-engine";
import { depths, rewriteGroups } from "./brackets.js";
import { FUNCTION_NAMES } from "./notation.js";

/** MathJSON: a number, a symbol, or an operator with its operands. */
export type Formula = number | string | { num: string } | readonly [string, ...Formula[]];

/** The parser backtracks, so its time on malformed input doubles with each level of brackets. */
const DEEPEST = 8;
/** For whatever else makes it backtrack. A formula takes about a thousandth of this. */
const PARSING_MS = 500;

const GREEK = "alpha|beta|gamma|delta|theta|lambda|mu|rho|sigma|tau|phi|varphi|omega";
const COMMAND = new RegExp(
  `\\\\(?:frac|binom|sqrt|cdot|div|pi|mathrm|[lr](?:floor|ceil)|${FUNCTION_NAMES}|${GREEK})(?![a-zA-Z])`,
  "g",
);

const GROUPED = /(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])|(?<![\d.])[1-9]\d{0,2}(?: \d{3})+(?![\d/])/g;
const SEGMENT = /(?<![a-zA-Z]|_\{)[A-Z]{2}(?![a-zA-Z_])/g;
const DECIMAL = /(?:\d*\.\d+|\d+(?=e[-+]?\d))(?:e[-+]?\d+)?/gi;

/** What the parser would otherwise read in a way that no one means. */
const CLARIFICATIONS: [RegExp, string][] = [
  [/(?<![\d.])(\d+) (\d+) ?\/ ?(\d+)(?![\d.])/g, "($1+\\frac{$2}{$3})"],
  [/\\frac ?(\d) ?(\d)/g, "\\frac{$1}{$2}"],
  [/\\frac ?(\d) ?\{/g, "\\frac{$1}{"],
  [/(\\frac\{\d+\}) ?(\d)/g, "$1{$2}"],
  [/(?<![\d.^_])(\d+) ?(\\frac\{\d+\} ?\{\d+\})/g, "($1+$2)"],
  [/_(\d)/g, "_{$1}"],
  [/(\d+(?:\.\d+)?) ?°/g, "($1\\cdot\\frac{\\pi}{180})"],
  [/(\d+(?:\.\d+)?) ?%/g, "(\\frac{$1}{100})"],
  [/(\\(?:sin|cos|tan|ln|log)) ?(\d*(?:[a-z]|\\(?:alpha|beta|theta))|\d+) ?(?=\\cdot)/g, "$1($2)"],
  [/\\cdot ?10(?= ?\^)/g, "\\cdot{10}"],
  [/\\exp ?(?=\()/g, "\\mathrm{exp}"],
  [/(?<!\\[a-zA-Z]*)([a-zA-Z])_(?:\{(\w+)\}|(\w))/g, "\\mathrm{$1sub$2$3}"],
];

/** What is used of the library, whose own declarations do not resolve under Node's module rules. */
interface Engine {
  latexDictionary: unknown[];
  parse(latex: string, options: { canonical: false }): { json: Formula };
}

interface Parser {
  parseGroup(): Formula | null;
}

let engine: Engine | undefined;

/** Node can interrupt synchronous work only inside a script. */
const watched = { script: new Script("parse()"), context: createContext() };

/**
 * The syntax tree of one normalised expression, or nothing if any of it is not understood.
 *
 * The library only parses: putting a tree in canonical form evaluates parts of it, with no bound on the time.
 */
export function parseFormula(text: string): Formula | undefined {
  const latex = clarify(text);
  if (/^-?\d+(?:\.\d+)?$/.test(latex)) return { num: latex };
  const depth = depths(latex);
  const bars = latex.split("|").length - 1;
  const isPlain = /^[\w\s.+\-/^!|(){}[\]]+$/.test(latex.replace(COMMAND, "x"));
  const isBounded = depth.at(-1) === 0 && Math.min(...depth) >= 0 && Math.max(...depth) + bars / 2 <= DEEPEST;
  // The parser would join `2 3` into 23, backtrack on `---`, and read `2^3^2` as a list.
  if (!isPlain || !isBounded || /\d \.?\d|(?:[-+] ?){3}|\^\{[^{}]*\} ?\^/.test(latex)) return undefined;

  const exact = latex.replace(DECIMAL, asPowerOfTen);
  // A second try, so that a pause of the whole process cannot change a verdict.
  const formula = parseInTime(exact) ?? parseInTime(exact);
  return formula === undefined || JSON.stringify(formula).includes('"Error"') ? undefined : formula;
}

function parseInTime(latex: string): Formula | undefined {
  const parser = (engine ??= createEngine());
  watched.context.parse = (): Formula => parser.parse(latex, { canonical: false }).json;
  try {
    return watched.script.runInContext(watched.context, { timeout: PARSING_MS }) as Formula;
  } catch {
    // An interrupted parser may be left in any state.
    engine = undefined;
    return undefined;
  }
}

function clarify(text: string): string {
  let latex = text.replace(/(\d*)\.(\d*)\\overline ?\{?(\d+)\}?/g, repeatingDecimal);
  latex = latex.replace(GROUPED, (digits) => digits.replace(/\D/g, ""));
  // A segment is one length. As products, AB·CD would be AC·BD.
  latex = latex.replace(SEGMENT, (ends) => `\\mathrm{${Array.from(ends).sort().join("")}}`);
  for (const [pattern, meaning] of CLARIFICATIONS) latex = latex.replace(pattern, meaning);
  // Square brackets only group here, except for the degree of a root.
  latex = latex.replace(/\\sqrt ?\[[^[\]]*\]|[[\]]/g, (token) => ({ "[": "(", "]": ")" })[token] ?? token);
  return rewriteGroups(latex, /(?<![\\a-zA-Z])[aA]bs\(/g, (inner) => `|${inner}|`);
}

/** The parser turns small decimals into 0, so it is shown only whole numbers, and no `2\cdot10^{-12}`. */
function asPowerOfTen(numeral: string): string {
  const [mantissa, exponent = "0"] = numeral.split(/e/i);
  const [whole, fraction = ""] = mantissa.split(".");
  return `{${whole}${fraction}\\cdot{10}^{${BigInt(exponent) - BigInt(fraction.length)}}}`;
}

function repeatingDecimal(_: string, whole: string, fixed: string, period: string): string {
  return `(0${whole}.${fixed}0+\\frac{${period}}{${"9".repeat(period.length)}${"0".repeat(fixed.length)}})`;
}

function createEngine(): Engine {
  const created = new (ComputeEngine as new () => Engine)();
  const binomial = {
    latexTrigger: "\\binom",
    parse: (parser: Parser) => ["Binomial", parser.parseGroup() ?? "Error", parser.parseGroup() ?? "Error"],
  };
  created.latexDictionary = [...created.latexDictionary, binomial];
  return created;
}
