import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { analyzeOptionsSchema } from "../../src/analysis/options.js";
import { analyze } from "../../src/index.js";
import type { Reading } from "../../src/report/charts/curves.js";
import { contextOf } from "../../src/report/figures/context.js";
import { drawFigures } from "../../src/report/figures/sections.js";
import { scratch } from "../support/files.js";
import { gaussianOf } from "../support/gaussian.js";
import { imported } from "../support/stores.js";

/** Forty problems of two steps. All rows are the same at layer 0, and `kind` follows from the token alone. */
async function analysed(options: object) {
  const noise = gaussianOf("figures");
  const rows = Array.from({ length: 80 }, (_, row) => ({
    trace: row >> 1,
    site: "step",
    step: 1 + (row % 2),
    token_id: row % 4,
    kind: row % 4 < 2 ? "low" : "high",
  }));
  const states = rows.map(() => [
    [1, 1, 1],
    [noise(), noise(), noise()],
  ]);
  const all = { stores: [await imported(states, rows)], out: scratch(), bundledProbes: false, ...options };
  const analysis = await analyze(all);
  const { sections } = drawFigures(contextOf(analysis, analyzeOptionsSchema.parse(all)));
  return { out: all.out, figures: sections.flatMap(({ cards }) => cards.flat()) };
}

test("a distance of 0 is a gap on the logarithmic axis, and still 0 in the chart's table", async () => {
  const { figures } = await analysed({ only: ["geometry"] });
  const { groups, table } = figures.find(({ name }) => name === "figure3-distance")!;
  const first = (rows: Reading[]) => rows.filter(({ layer }) => layer === 0).map(({ value }) => value);
  expect(first((groups[0][0].data as { values: Reading[] }).values)).toEqual([null, null]);
  expect(first(table.rows as Reading[])).toEqual([0, 0]);
});

test("a baseline that explains a probe is given in words on its chart", async () => {
  const { out } = await analysed({ only: ["probes"], labels: ["kind"] });
  const svg = readFileSync(join(out, "figures/probe-kind.svg"), "utf8");
  expect(svg).toContain("Token identity alone scores 100.0%");
  expect(svg).not.toContain("Position alone scores");
});

test("a name with a control character is drawn, in an SVG that parses", async () => {
  const { out } = await analysed({ only: ["projections"], names: ["bell\u0007"] });
  const svg = readFileSync(join(out, "figures/figure2-pca.svg"));
  expect(svg.toString()).toContain("bell\uFFFD, layer 1");
  expect((await sharp(svg).metadata()).format).toBe("svg");
});
