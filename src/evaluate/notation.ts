import { rewriteGroups } from "./brackets.js";

/** Longer answers are compared as text, which bounds the work that a response can cause. */
export const LONGEST_FORMULA = 1000;

export const FUNCTION_NAMES = "(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|ln|lg|log|exp";

const SIGNS: Record<string, string> = {
  "−": "-",
  "–": "-",
  "×": "\\cdot ",
  "·": "\\cdot ",
  "⋅": "\\cdot ",
  "∗": "\\cdot ",
  "÷": "\\div ",
  "⁄": "/",
  "±": "\\pm ",
  "≤": "\\le ",
  "≥": "\\ge ",
  "≠": "\\ne ",
  "≈": "\\approx ",
  "∞": "\\infty ",
  "∈": "\\in ",
  "∪": "\\cup ",
  "∅": "\\{\\}",
  "∠": "\\angle ",
  "√": "\\sqrt",
  "。": ".",
  "、": ",",
  π: "\\pi ",
  α: "\\alpha ",
  β: "\\beta ",
  θ: "\\theta ",
};

/** In order: each rule may rely on those above it. */
const SPELLINGS: [RegExp, string][] = [
  [/\\?\$|(?<!\\)\\[()[\]]|[€£¥₹`]/g, ""],
  [/(?<=\d)(?:\{,\}|,\\!\s*|\\,)(?=\d{3}(?!\d))/g, ""],
  [/(?<=\d)\{,\}(?=\d)/g, "."],
  [/\\(?:left|right)\.|\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![a-z])|(?<!\\)\\!/g, ""],
  [/\\q?quad|(?<!\\)\\[,;: ]|~/g, " "],
  [/\\[dtc](frac|binom)/g, "\\$1"],
  [/\\(?:times|ast)(?![a-z])/g, "\\cdot "],
  [/\\(le|ge|ne)q(?:slant)?(?![a-z])/g, "\\$1 "],
  [/\\lt(?![a-z])/g, "<"],
  [/\\gt(?![a-z])/g, ">"],
  [/<=/g, "\\le "],
  [/>=/g, "\\ge "],
  [/(?<![\d)])!=/g, "\\ne "],
  [/\\[lr]?vert(?![a-z])/g, "|"],
  [/\\langle/g, "("],
  [/\\rangle/g, ")"],
  [/\\(?:emptyset|varnothing)/g, "\\{\\}"],
  [/\\mathbb\s*\{R\}/g, "(-\\infty,\\infty)"],
  [/(?:\{\})?\^\s*(?:\{\s*(?:\\circ|°)\s*\}|\\circ)|\\degree/g, "°"],
  [/(\d+)° ?(\d\d?)['′](?!['′\d])/g, "($1+\\frac{$2}{60})°"],
  [/\\%/g, "%"],
  [/\*\*/g, "^"],
  [/\*/g, "\\cdot "],
  [new RegExp(`(?<![\\\\a-z])(${FUNCTION_NAMES}|sqrt|pi)(?![a-z])`, "gi"), "\\$1"],
  [/(?<![\\a-z])(?:oo|inf|infinity)(?![a-z])/gi, "\\infty "],
  [/(\\sqrt|\^)\s*(-?\d+(?:\.\d+)?)/g, "$1{$2}"],
  [/(?<=\d)\s*\\cdot\s*I\b|(?<=\d)j\b/g, "i"],
  [/\s+/g, " "],
  [/^ ?(?:\\text\{)?the [a-z ]+ (?:is|are)\}? ?(?=[-\d(]|\\(?:frac|sqrt|pi))/gi, ""],
];

/** One spelling, in LaTeX, for what is written in LaTeX, Unicode or Python. Words are left in `\text{}`. */
export function normalise(answer: string): string {
  // An answer that went through JSON once too often has every backslash doubled.
  const isDoubled = /\\\\[a-z]{2}/.test(answer) && !/(?<!\\)\\[a-z]/.test(answer);
  let text = (isDoubled ? answer.replaceAll("\\\\", "\\") : answer)
    .trim()
    .replace(/^(\*\*?)([^*]+)\1\.?$/, "$2")
    .replace(/[⁻⁰¹²³⁴-⁹]+/g, "^{$&}")
    .replace(/[₀-₉]+/g, "_{$&}")
    .replace(/[¼-¾⅐-⅞]/g, " $&")
    .replaceAll("º", "°")
    .normalize("NFKC")
    .replace(/[^ -~]/g, (sign) => SIGNS[sign] ?? sign);
  text = rewriteGroups(
    text,
    /\\(?:boxed|fbox|mathbf|boldsymbol|bm|underline|operatorname)\s*\{/g,
    (inner) => inner,
  );
  text = rewriteGroups(text, /\\(?:text(?:bf|it|rm|normal|sf|tt)?|mbox|mathrm|mathit)\s*\{/g, asWords);
  for (const [pattern, spelling] of SPELLINGS) text = text.replace(pattern, spelling);
  text = rewriteGroups(text, /\\sqrt ?\(/g, (inner) => `\\sqrt{${inner}}`);
  text = rewriteGroups(text, /\^ ?\(/g, (inner) => `^{${inner}}`);
  return text.replace(/^[ =]+|[ .,;]+$/g, "");
}

/** Numbers, constants, variables and connectives are set upright too, and are not words. */
function asWords(inner: string): string {
  const measure = /^\s*(-?[\d.,]+) (?!pi\b)([a-z][a-z. ]*)$/i.exec(inner);
  if (measure) return `${measure[1]}\\text{${measure[2].trim()}}`;
  const isMaths = /[\d\\]|\b(?:and|or)\b|^\W*[ei]?\W*$|^(?:[abknp-rx-zR]|(?![AP]M)[A-Z]{2})$/.test(inner);
  return isMaths ? ` ${inner} ` : `\\text{${inner.replaceAll("~", " ").trim()}}`;
}

export function withoutTextCommands(text: string): string {
  return text.replace(/\\text\{([^{}]*)\}/g, " $1 ").trim();
}

/** What two normalised answers have in common if they differ only in layout. `1 1/2` is not `11/2`. */
export function spellingOf(text: string): string {
  return withoutTextCommands(text).replace(/(?<=\d)(\s)\s*(?=\d)|\s+/g, "$1");
}
