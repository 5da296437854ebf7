/** A reader for the LaTeX in the samples that shares no code with their writer. */

const TOKEN = /\d+|\\[a-z]+|\S/g;
const FUNCTIONS: Record<string, (value: number) => number> = { "\\sin": Math.sin, "\\cos": Math.cos };
const ENDS_PRODUCT = new Set([undefined, "+", "-", ")", "}"]);

export class UnknownSymbol extends Error {}

/** The value of an expression. Degrees become radians. */
export function evaluate(latex: string, variables: Record<string, number> = {}): number {
  const tokens = [...(latex.match(TOKEN) ?? [])];
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;

  function sum(): number {
    let value = take("-") ? -product() : product();
    while (tokens[0] === "+" || tokens[0] === "-") value += tokens.shift() === "+" ? product() : -product();
    return value;
  }

  function product(): number {
    let value = power();
    while (!ENDS_PRODUCT.has(tokens[0])) {
      take("\\cdot");
      value = take("/") ? value / power() : value * power();
    }
    return value;
  }

  function power(): number {
    const base = atom();
    if (!take("^")) return base;
    return take("\\circ") ? (base * Math.PI) / 180 : base ** atom();
  }

  function atom(): number {
    const token = tokens.shift() ?? "";
    if (/^\d/.test(token)) return Number(token);
    if (token === "(" || token === "{") {
      const value = sum();
      if (!take(token === "(" ? ")" : "}")) throw new UnknownSymbol(latex);
      return value;
    }
    if (token === "\\frac") return atom() / atom();
    if (token === "\\sqrt") return Math.sqrt(atom());
    if (token === "\\pi") return Math.PI;
    if (token in FUNCTIONS) return FUNCTIONS[token](product());
    if (token in variables) return variables[token];
    throw new UnknownSymbol(`${token} in ${latex}`);
  }

  const value = sum();
  if (tokens.length > 0) throw new UnknownSymbol(latex);
  return value;
}

/** What stands between dollar signs. */
export function formulas(text: string): string[] {
  return text.split("$").filter((_, index) => index % 2 === 1);
}
