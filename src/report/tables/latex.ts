import type { Table } from "./table.js";

/** What LaTeX would run or print wrongly, and the signs in our own sentences that pdfLaTeX does not know. */
const REPLACEMENTS: Partial<Record<string, string>> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "−": "$-$",
  "×": "$\\times$",
  "±": "$\\pm$",
  "≤": "$\\leq$",
  "≥": "$\\geq$",
  Δ: "$\\Delta$",
  ...Object.fromEntries(["#", "$", "%", "&", "_", "{", "}"].map((sign) => [sign, `\\${sign}`])),
};

function escaped(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").replace(/./gu, (letter) => REPLACEMENTS[letter] ?? letter);
}

/** A float for a document that loads booktabs. */
export function latexTable({ name, title, notes, columns, rows, prose = [] }: Table): string {
  // After \\, a leading [ or * would be read as its argument.
  const line = (cells: string[]): string =>
    `    ${cells
      .map(escaped)
      .join(" & ")
      .replace(/^\s*(?=[[*])/, "{}")} \\\\`;
  // Of the line, a plain column takes about a ninth and a paragraph's padding a thirtieth.
  const share = ((1 - (columns.length - prose.length) / 9) / prose.length - 1 / 30).toFixed(2);
  return [
    "% Needs \\usepackage{booktabs}.",
    "\\begin{table*}",
    "  \\centering",
    "  \\footnotesize",
    `  \\caption{${escaped([`${title}.`, ...notes].join(" "))}}`,
    `  \\label{tab:${name}}`,
    `  \\begin{tabular}{${columns.map((_, index) => (prose.includes(index) ? `p{${share}\\linewidth}` : "l")).join("")}}`,
    "    \\toprule",
    line(columns),
    "    \\midrule",
    ...rows.map(line),
    "    \\bottomrule",
    "  \\end{tabular}",
    "\\end{table*}",
    "",
  ].join("\n");
}
