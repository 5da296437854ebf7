import type { SymbolName } from "./results.js";

/** A LaTeX command. One that is not a word, such as the line break `\\`, is matched too, so that it starts no other. */
const COMMAND = /\\(?:begin\s*\{cases\}|[a-zA-Z]+|[^])/g;

/** Whether a question has the symbol as a whole command: `\triangle` is not `\angle`, nor `\arcsin` `\sin`. `\dfrac` is `\frac`. */
export function hasSymbol(question: string, symbol: SymbolName): boolean {
  return (question.match(COMMAND) ?? []).some(
    (command) => command.replace(/[\\{}\s]|[cdt](?=frac$)/g, "") === symbol,
  );
}

/**
 * A symbol's name at the start of a word, or its sign. These err towards a match: a needless one only costs the control
 * a problem, and a missed one lets the spelling through.
 */
const SPELLINGS: Record<SymbolName, RegExp> = {
  frac: /(?<![a-z])[cdt]?frac|[/÷⁄¼-¾⅐-⅞]/,
  sqrt: /(?<![a-z])i?sqrt|√|\*\*\s*\(?\s*(0?\.5|1\s*\/\s*2)(?!\d)/,
  circ: /(?<![a-z])circ(?![a-z])|[°∘º]|\\u00b0|\\degree/,
  triangle: /(?<![a-z])triangle|[△▵δ∆]/,
  angle: /(?<![a-z])angle|[∠∡∢]/,
  begincases: /(?<![a-z])(begin)?cases/,
  sin: /(?<![a-z])sin(e|es)?(?![a-z])/,
  overrightarrow: /(?<![a-z])overrightarrow|\\vec|→|\u20d7/,
};

/** Whether code spells the symbol, in a name, a string or a comment. */
export function spells(code: string, symbol: SymbolName): boolean {
  // `drawTriangle` is two words.
  return SPELLINGS[symbol].test(code.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase());
}
