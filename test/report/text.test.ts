import { expect, test } from "vitest";
import { diagramPlaces, segmentsOf } from "../../src/browser/segments.js";
import { byColumn } from "../../src/report/figures/colours.js";
import { latexTable } from "../../src/report/tables/latex.js";
import { withInterval } from "../../src/report/tables/table.js";

test.each([
  [
    "a $x$ b \\(y\\) $$z$$ \\[w\\] $ v $",
    "text:a |math:x|text: b |math:y|text: |math:z|text: |math:w|text: |math: v ",
  ],
  ["It costs $5 and then $6, or \\$7.", "text:It costs $5 and then $6, or \\$7."],
  ["`a$b$` and $\\$1$", "text:`a$b$` and |math:\\$1"],
  ["a\n```python\ns = '$x$'\n```\nb", "text:a\n|code:s = '$x$'\n|text:\nb"],
  ["```\ncut short", "code:cut short"],
])("%j is split for display", (text, expected) => {
  expect(
    segmentsOf(text)
      .map(({ kind, start, end }) => `${kind}:${text.slice(start, end)}`)
      .join("|"),
  ).toBe(expected);
});

test("a diagram follows its own step's code, whether or not the store says where steps begin", () => {
  const text = "Step 1\n```\na\n```\n```output\nx\n```\nStep 2\n```\nb\n```\nStep 3\n```\nc\n```\nDone";
  const segments = segmentsOf(text);
  const followed = (diagrams: { step: number; before: number | null }[]) =>
    diagramPlaces(segments, diagrams).map((place) => text[segments[place].start]);
  expect(followed([1, 2, 2, 3].map((step) => ({ step, before: null })))).toEqual(["a", "b", "b", "c"]);
  expect(followed([{ step: 2, before: text.indexOf("Step 3") }])).toEqual(["b"]);
});

test("users' text stays text in LaTeX", () => {
  const rows = [["[1em] \\input{/x}", "50% & $a_b^^c#~\n\nd"]];
  const latex = latexTable({ name: "t", title: "}{", notes: [], columns: ["*", "Δ"], rows });
  expect(latex).toContain("\\caption{\\}\\{.}");
  expect(latex).toContain("{}* & $\\Delta$ \\\\");
  expect(latex).toContain(
    "{}[1em] \\textbackslash{}input\\{/x\\} & 50\\% \\& \\$a\\_b\\textasciicircum{}\\textasciicircum{}c\\#\\textasciitilde{} d \\\\",
  );
});

test("a number has a true minus sign, and a zero has none", () => {
  expect(withInterval(-0.001, { low: -0.126, high: 0.1 }, 2)).toBe("0.00 [−0.13, 0.10]");
});

test("many numbers are coloured by range, many names by the commonest, and a missing value is neither", () => {
  const rows = Array.from({ length: 61 }, (_, index) => ({
    trace: "t",
    group: "g",
    ...(index < 60 && { size: index - 10, name: index < 40 ? "common" : `rare ${index}` }),
  }));
  const sizes = byColumn(rows, "size", "");
  expect(sizes.domain).toEqual([
    "-10 to -1",
    "0 to 9",
    "10 to 19",
    "20 to 29",
    "30 to 39",
    "40 to 49",
    "(none)",
  ]);
  expect([9, 10, 60].map((index) => sizes.classOf(rows[index]))).toEqual(["-10 to -1", "0 to 9", "(none)"]);
  const names = byColumn(rows, "name", "");
  expect(names.domain).toHaveLength(11);
  expect([0, 59, 60].map((index) => names.classOf(rows[index]))).toEqual(["common", "(others)", "(none)"]);
});
