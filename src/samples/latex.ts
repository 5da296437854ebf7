/** Exact values in LaTeX, written as a person would: reduced, with no `1x` and no `+ -3`. */

export const tex = String.raw;

function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}

/** numerator × symbol / denominator in lowest terms. The denominator must be positive. */
export function fraction(numerator: number, denominator: number, symbol = ""): string {
  if (numerator === 0) return "0";
  const common = gcd(numerator, denominator);
  const size = Math.abs(numerator) / common;
  const top = size === 1 && symbol ? symbol : `${size}${symbol}`;
  const sign = numerator < 0 ? "-" : "";
  return sign + (denominator === common ? top : tex`\frac{${top}}{${denominator / common}}`);
}

/** √radicand × numerator / denominator, with squares taken out of the root. */
export function root(radicand: number, numerator = 1, denominator = 1): string {
  let outside = Math.floor(Math.sqrt(radicand));
  while (radicand % outside ** 2 !== 0) outside--;
  const inside = radicand / outside ** 2;
  return fraction(numerator * outside, denominator, inside === 1 ? "" : tex`\sqrt{${inside}}`);
}

export function term(coefficient: number, symbol: string): string {
  return fraction(coefficient, 1, symbol);
}

/** The terms joined by their own signs, without the zeros. */
export function sum(...terms: (string | number)[]): string {
  const kept = terms.map(String).filter((text) => text !== "0");
  return kept.join(" + ").replaceAll("+ -", "- ") || "0";
}

/** A number that is safe to multiply or square: bracketed if negative. */
export function factor(value: number): string {
  return value < 0 ? `(${value})` : String(value);
}

export function pair(coordinates: readonly number[]): string {
  return `(${coordinates.join(", ")})`;
}

export function vector(from: string, to: string): string {
  return tex`\overrightarrow{${from}${to}}`;
}

export function cases(...rows: string[]): string {
  return tex`\begin{cases} ${rows.join(tex` \\ `)} \end{cases}`;
}

/** A value from `fraction` or `root` as plain text, for a diagram. */
export function plain(value: string): string {
  return value
    .replace(/(\d?)\\sqrt\{(\d+)\}/g, (_, digit: string, inside: string) => {
      return `${digit}${digit ? "*" : ""}sqrt(${inside})`;
    })
    .replace(/\\frac\{(.*?)\}\{(\d+)\}/g, "$1/$2");
}
