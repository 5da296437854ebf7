import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { hasSymbol, spells } from "../../src/analysis/symbols/notation.js";
import { type SymbolName, SYMBOLS } from "../../src/analysis/symbols/results.js";
import { analyze } from "../../src/index.js";
import { seededRandom } from "../../src/numerics/random.js";
import { packagePath } from "../../src/package.js";
import { range } from "../numerics/fixtures.js";
import { fixture, readLines, scratch, writeLines } from "../support/files.js";
import { extracted, readCsv } from "../support/stores.js";

test.each<[string, SymbolName[]]>([
  ["$\\triangle ABC$", ["triangle"]],
  ["$\\arcsin x + \\sinh x + \\circledast$", []],
  ["$\\dfrac12$", ["frac"]],
  ["$\\sin30^\\circ=\\frac12$", ["frac", "circ", "sin"]],
  ["$\\begin{cases} x \\\\sin \\end{cases}$", ["begincases"]],
  ["the angle, or sqrt(2)", []],
  ["$\\angle\\overrightarrow{AB}\\sqrt[3]{2}$", ["sqrt", "angle", "overrightarrow"]],
])("%s has %j", (question, expected) => {
  expect(SYMBOLS.filter((symbol) => hasSymbol(question, symbol))).toEqual(expected);
});

test.each<[string, SymbolName[]]>([
  ["drawTriangle(np.sin(x))", ["triangle", "sin"]],
  ["Circle(using, Rectangle)", []],
  ["ax.text(x ** 0.5, 1 / 2, '∠A = 30°')", ["frac", "sqrt", "circ", "angle"]],
])("%s spells %j", (code, expected) => {
  expect(SYMBOLS.filter((symbol) => spells(code, symbol))).toEqual(expected);
});

/** Gives each record a picture of noise, tinted red or not, and pools both through a small random model. */
async function analysed(records: object[], tinted: (index: number) => boolean) {
  const folder = scratch();
  const pictured = [];
  for (const [index, record] of records.entries()) {
    const random = seededRandom("picture", index);
    const pixels = Uint8Array.from(
      range(32 * 32 * 3),
      (at) => 128 * random() + (tinted(index) && at % 3 === 0 ? 120 : 0),
    );
    await sharp(pixels, { raw: { width: 32, height: 32, channels: 3 } }).toFile(join(folder, `${index}.png`));
    pictured.push({ ...record, images: [`${index}.png`] });
  }
  const data = writeLines(pictured, join(folder, "records.jsonl"));
  const { path } = await extracted({ model: fixture("vision/qwen3_vl"), data, sites: ["pooled"], layers: 1 });
  const out = scratch();
  const analysis = await analyze({ stores: [path], out, only: ["probes", "claims"] });
  const modality = analysis.claims.find(({ id }) => id === "modality")!;
  return { ...analysis.symbols, modality, table: readCsv(join(out, "symbols.csv")) };
}

test("all eight symbols are probed on the sample traces, in code and in images", async () => {
  const records = readLines(packagePath("examples/samples.jsonl"));
  const { counts, table, modality } = await analysed(records, () => false);
  expect(counts.map(({ symbol, note }) => [symbol, note])).toEqual(SYMBOLS.map((symbol) => [symbol, null]));
  expect(counts[0].prevalence).toBe(
    records.filter(({ question }) => question.includes("\\frac")).length / 64,
  );
  for (const side of ["code", "image"]) {
    for (const classifier of ["knn", "svm", "forest"]) {
      const lines = table.filter(
        (line) =>
          line.layer === "1" &&
          line.modality === side &&
          line.classifier === classifier &&
          line.metric === "accuracy",
      );
      expect(lines.map(({ symbol, n }) => [symbol, n])).toEqual(
        [...SYMBOLS, "mean"].map((symbol) => [symbol, "64"]),
      );
      const values = lines.map(({ value }) => Number(value));
      expect(values.pop()).toBeCloseTo(values.reduce((sum, value) => sum + value) / 8, 10);
    }
  }
  expect(modality.parts.map(({ missing }) => missing)).toEqual([null, null]);
});

test("a symbol that only the images show is found in image rows, and not in code rows", async () => {
  const random = seededRandom("planted");
  const shown = (index: number) => index % 2 === 0;
  const records = range(80).map((index) => ({
    question: `Find $${shown(index) ? "\\angle " : ""}ABC$ in figure ${index}.`,
    response: `Step 1: Draw.\n\`\`\`python\nplot(${range(6).map(() => Math.floor(1000 * random()))})\n\`\`\``,
  }));
  const { counts, scores, modality } = await analysed(records, shown);
  const found = scores.filter(
    ({ symbol, layer, metric, classifier }) =>
      symbol === "angle" && layer === 1 && metric === "balanced_accuracy" && classifier !== "majority",
  );
  expect(found).toHaveLength(6);
  for (const { modality: side, value, low, high } of found) {
    if (side === "image") expect(value).toBeGreaterThan(0.95);
    else expect([low! < 0.5, high! > 0.5]).toEqual([true, true]);
  }
  expect(modality).toMatchObject({ paper: "contradicted", controlled: "contradicted" });
  expect(counts.filter(({ note }) => note === "too rare: in 0 of 80 problems")).toHaveLength(7);
});
