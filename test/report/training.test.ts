import { join } from "node:path";
import { expect, test } from "vitest";
import { measure } from "../../src/analysis/measure.js";
import { analyzeOptionsSchema } from "../../src/analysis/options.js";
import { planAnalysis } from "../../src/analysis/plan.js";
import { silent } from "../../src/progress.js";
import type { Reading } from "../../src/report/charts/curves.js";
import { contextOf } from "../../src/report/figures/context.js";
import { drawFigures } from "../../src/report/figures/sections.js";
import { renderFigures } from "../../src/report/render.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { scratch } from "../support/files.js";
import { writeTracedStore } from "../support/traced-stores.js";

test("a training run gives each metric as a heat map, with its steps in order whatever the stores' order", async () => {
  const [folder, records] = [scratch(), sampleRecords({ count: 12 }).map((record) => ({ ...record }))];
  const stores = await Promise.all(
    [undefined, 1000, 20, 300].map((trainingStep) =>
      writeTracedStore({
        path: join(folder, `at-${trainingStep ?? "start"}`),
        records,
        layers: [1, 2],
        trainingStep,
        tuning: (trainingStep ?? 0) / 1000,
      }),
    ),
  );
  const settings = analyzeOptionsSchema.parse({
    stores,
    out: folder,
    only: ["geometry", "probes"],
    minProblems: 10,
  });
  const analysis = await measure(await planAnalysis(settings), settings, silent);
  const figures = drawFigures(contextOf(analysis, settings)).sections.flatMap(({ cards }) => cards.flat());
  const named = (name: string) => figures.find((figure) => figure.name === name)!;
  const names = figures.map(({ name }) => name);
  expect(new Set(names).size).toBe(names.length);
  for (const { metric } of [
    ...analysis.geometry,
    ...analysis.controls.geometry,
    ...analysis.controls.paired,
  ].filter(({ value }) => value !== null))
    expect(names).toContain(`training-${metric.replaceAll("_", "-")}`);
  expect(names).toContain("training-probe-step-or-code-accuracy");
  expect(names).toContain("training-unseen-tokens-probe-syntax-category-balanced-accuracy");
  expect(named("training-erank-change").table.rows[0]).toMatchObject({ metric: "erank_change", low: null });

  const erank = (checkpoint: string) =>
    analysis.geometry.find(
      (row) =>
        row.checkpoint === checkpoint &&
        row.metric === "erank" &&
        row.site === "step" &&
        row.step === 2 &&
        row.layer === 2,
    )!.value!;
  const cell = (name: string, series: string) => {
    const panel = named(name)
      .groups.flat()
      .find(({ title }) => (title as { text: string }).text === "step 2")!;
    return (panel.data as { values: Reading[] }).values.find(
      (reading) => reading.series === series && reading.layer === 2,
    )!.value;
  };
  expect(cell("training-erank", "300")).toBe(erank("at-300"));
  expect(cell("training-erank-change", "1,000")).toBe(erank("at-1000") / erank("at-start") - 1);
  expect(named("figure4-rank").legend).toEqual(["at-start", "at-20", "at-300", "at-1000"]);

  const [{ svg }] = await renderFigures([named("training-erank")]);
  expect(svg).toMatch(/>1,000<.*>300<.*>20<.*>at-start</);
  expect(svg).not.toMatch(/NaN|undefined/);
});
