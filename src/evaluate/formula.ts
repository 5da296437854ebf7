import { ComputeEngine } from "@cortex-js/compute-engine";
import { depths, rewriteGroups } from "./brackets.js";
import { FUNCTION_NAMES } from "./notation.js";

/** MathJSON: a number, a symbol, or an operator with its operands. */
export type Formula = number | string | { num: string } | readonly [string, ...Formula[]];

/** The parser backtracks, so its time on malformed input doubles with each level of brackets. */
const DEEPEST = 8;

const GREEK = "alpha|beta|gamma|delta|theta|lambda|mu|rho|sigma|tau|phi|varphi|omega";
const COMMAND = new RegExp(
  `\\\\(?:frac|binom|sqrt|cdot|div|pi|mathrm|[lr](?:floor|ceil)|${FUNCTION_NAMES}|${GREEK})(?![a-zA-Z])`,
  "g",
);

/** What the parser would otherwise read in a way that no one means. */
const CLARIFICATIONS: [RegExp, string][] = [
  [/(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])|(?<![\d.])[1-9]\d{0,2}(?: \d{3})+(?![\d/])/g, "\\digits{$&}"],
  [/(?<![\d.])(\d+) (\d+) ?\/ ?(\d+)(?![\d.])/g, "($1+\\frac{$2}{$3})"],
  [/\\frac ?(\d) ?(\d)/g, "\\frac{$1}{$2}"],
  [/\\frac ?(\d) ?\{/g, "\\frac{$1}{"],
  [/(\\frac\{\d+\}) ?(\d)/g, "$1{$2}"],
  [/(?<![\d.^_])(\d+) ?(\\frac\{\d+\} ?\{\d+\})/g, "($1+$2)"],
  [/(\.\d*) ?\(/g, "$1\\cdot("],
  [/(\d+(?:\.\d+)?) ?°/g, "($1\\cdot\\frac{\\pi}{180})"],
  [/(\d+(?:\.\d+)?) ?%/g, "(\\frac{$1}{100})"],
  [/\\cdot ?(?=\\(?:sin|cos|tan|ln|log))/g, " "],
  [/\\exp ?(?=\()/g, "\\mathrm{exp}"],
  [/(?<![\\a-zA-Z]*\\[a-zA-Z]*)([a-zA-Z])_(?:\{(\w+)\}|(\w))/g, "\\mathrm{$1sub$2$3}"],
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

/**
 * The syntax tree of one normalised expression, or nothing if any of it is not understood.
 *
 * The library only parses: putting a tree in canonical form evaluates parts of it, with no bound on the time.
 */
export function parseFormula(text: string): Formula | undefined {
  const latex = clarify(text);
  const depth = depths(latex);
  const bars = latex.split("|").length - 1;
  const isPlain = /^[\w\s.+\-/^!|(){}[\]]+$/.test(latex.replace(COMMAND, "x"));
  const isBounded = depth.at(-1) === 0 && Math.min(...depth) >= 0 && Math.max(...depth) + bars / 2 <= DEEPEST;
  // The parser would join `2 3` into 23, and read `2^3^2` as a list.
  if (!isPlain || !isBounded || /\d \.?\d|\^\{[^{}]*\} ?\^/.test(latex)) return undefined;

  engine ??= createEngine();
  try {
    const formula = engine.parse(latex, { canonical: false }).json;
    return JSON.stringify(formula).includes('"Error"') ? undefined : formula;
  } catch {
    // It reports most faults in the tree, but throws on some.
    return undefined;
  }
}

function clarify(text: string): string {
  let latex = text.replace(/(\d*)\.(\d*)\\overline ?\{?(\d+)\}?/g, repeatingDecimal);
  for (const [pattern, meaning] of CLARIFICATIONS) {
    latex = latex
      .replace(pattern, meaning)
      .replace(/\\digits\{([\d, ]+)\}/g, (_, digits: string) => digits.replace(/\D/g, ""));
  }
  // Square brackets only group here, except for the degree of a root.
  latex = latex.replace(/\\sqrt ?\[[^[\]]*\]|[[\]]/g, (token) => ({ "[": "(", "]": ")" })[token] ?? token);
  return rewriteGroups(latex, /(?<![\\a-zA-Z])[aA]bs\(/g, (inner) => `|${inner}|`);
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
