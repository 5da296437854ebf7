// The report's size and speed in Chromium, on a synthetic study: 1,000 traces, 33 layers and two checkpoints.
import { mkdtemp, rm, stat } from "node:fs/promises";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { analyzeOptionsSchema } from "../src/analysis/options.js";
import { planProjections, type Projection } from "../src/analysis/projections.js";
import { writeOutputs } from "../src/formats/writing.js";
import { type Analysis, analyze } from "../src/index.js";
import { REPORT_FILE } from "../src/report/layout.js";
import { reportFiles } from "../src/report/report.js";
import { sampleRecords } from "../src/samples/generate.js";
import { findSpans } from "../src/traces/sites.js";
import { drawn, launchChromium } from "../test/browser/chromium.js";
import { gaussianOf } from "../test/support/gaussian.js";
import { drawDiagram, type TracedRecord, writeTracedStore } from "../test/support/traced-stores.js";

const TRACES = 1000;
const STEPS = 4;
const LAYERS = [...Array(33).keys()];
const LOADS = 5;

/** Nine sample solutions make about 3,000 tokens. Here they are regrouped as four long steps. */
const SAMPLES_A_TRACE = 9;

function longRecords(seed: number): TracedRecord[] {
  const samples = sampleRecords({ count: TRACES * SAMPLES_A_TRACE, seed });
  const questions = sampleRecords({ count: TRACES });
  return questions.map((record, trace) => {
    const own = samples.slice(trace * SAMPLES_A_TRACE, (trace + 1) * SAMPLES_A_TRACE);
    const steps = Array.from({ length: STEPS }, (_, step) => {
      const parts = own
        .filter((_, index) => index % STEPS === step)
        .map(({ response }) => ({ response, ...findSpans(response) }));
      const prose = parts.flatMap(({ response, passages }) =>
        passages.filter(({ kind }) => kind === "text").map(({ start, end }) => response.slice(start, end)),
      );
      const code = parts.flatMap(({ blocks }) => blocks.map(({ source }) => source));
      return `Step ${step + 1}: ${prose.join(" ")}\nstep_code:\n\`\`\`python\n${code.join("\n")}\n\`\`\``;
    });
    return { ...record, response: steps.join("\n\n") };
  });
}

/** Each checkpoint has text and diagrams of its own, so the page can share nothing between them. */
async function writeReport(folder: string): Promise<void> {
  const drawings = await Promise.all(Array.from({ length: 200 }, (_, seed) => drawDiagram(seed)));
  const stores: string[] = [];
  for (const [tuning, name] of ["base", "tuned"].entries()) {
    // Bytes after a PNG's end make it another file, which the page must hold again.
    const diagram = (trace: number, step: number): Buffer =>
      Buffer.concat([
        drawings[(STEPS * trace + step) % drawings.length],
        Buffer.from(`${name} ${trace} ${step}`),
      ]);
    const records = longRecords(1 + tuning);
    console.log(
      `${name}: ${(records.reduce((sum, { response }) => sum + response.length, 0) / TRACES).toFixed(0)} letters a trace`,
    );
    stores.push(
      await writeTracedStore({ path: join(folder, name), records, layers: [0, 16, 32], tuning, diagram }),
    );
  }

  // One layer is analysed. The page's cost does not depend on the values, so the others are that one with noise.
  const options = { stores, out: join(folder, "one-layer"), title: "Synthetic benchmark", labels: ["topic"] };
  const only = analyzeOptionsSchema.parse(options).only.filter((part) => part !== "projections");
  const settings = analyzeOptionsSchema.parse({ ...options, out: folder });
  const one = await analyze({ ...options, layers: 16, only });
  const noise = gaussianOf("bench");
  const everyLayer = <T extends { layer: number | null; value: number | null }>(rows: T[]): T[] =>
    rows.flatMap((row) =>
      row.layer === null
        ? [row]
        : LAYERS.map((layer) => ({
            ...row,
            layer,
            value: row.value && row.value * (1 - Math.abs(noise()) / 100),
          })),
    );
  const checkpoints = one.checkpoints.map((checkpoint) => ({ ...checkpoint, layers: LAYERS }));
  const projections = checkpoints.flatMap((checkpoint) => {
    const setsAt = planProjections(checkpoint, settings);
    return LAYERS.flatMap((layer) =>
      setsAt(layer).flatMap(({ embed, ...set }): Projection[] => {
        const place = () => ({
          checkpoint: checkpoint.name,
          layer,
          ...set,
          x: Float64Array.from(set.rows, noise),
          y: Float64Array.from(set.rows, noise),
        });
        return [
          { ...place(), method: "pca", explained: [0.2, 0.1] },
          ...(embed ? [{ ...place(), method: "tsne" as const }] : []),
        ];
      }),
    );
  });
  const { geometry, probes, controls, symbols } = one;
  const analysis: Analysis = {
    ...one,
    checkpoints,
    projections,
    geometry: everyLayer(geometry),
    probes: everyLayer(probes),
    controls: { ...controls, geometry: everyLayer(controls.geometry), probes: everyLayer(controls.probes) },
    symbols: { ...symbols, scores: everyLayer(symbols.scores) },
  };
  const started = performance.now();
  await writeOutputs(folder, await reportFiles(analysis, settings));
  console.log(
    `Writing the report and its figures took ${((performance.now() - started) / 1000).toFixed(0)} s.`,
  );
}

/** Runs in the page: resolves with the time at the end of the first frame in which no chart under `selector` is busy. */
const PAINTED = `(selector) => new Promise((resolve) => {
  const check = () => {
    const chart = document.querySelector(selector + " .chart");
    if (chart?.ariaBusy === "false") setTimeout(() => resolve(performance.now()));
    else requestAnimationFrame(check);
  };
  requestAnimationFrame(check);
})`;

/** From the start of navigation until the explorer has drawn, in a new tab with nothing cached. */
async function timeLoad(browser: Browser, url: string): Promise<[Page, number]> {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.addInitScript(`window.shown = (${PAINTED})("#explorer")`);
  await page.goto(`${url}#states`);
  return [page, await page.evaluate<number>("window.shown")];
}

async function timeLayers(page: Page, figure: string): Promise<number[]> {
  await drawn(page, figure);
  const times: number[] = [];
  for (const layer of LAYERS) {
    const time = await page.evaluate<number>(`(async () => {
      const slider = document.querySelector("#layer");
      const started = performance.now();
      slider.value = ${layer};
      slider.dispatchEvent(new Event("input"));
      return (await (${PAINTED})("${figure}")) - started;
    })()`);
    times.push(time);
  }
  return times;
}

function report(title: string, values: number[], unit: string, limit: number): void {
  const sorted = values.toSorted((a, b) => a - b);
  const [median, worst] = [sorted[Math.floor(sorted.length / 2)], sorted[sorted.length - 1]];
  const figures =
    values.length > 1
      ? `median ${median.toFixed(0)} ${unit}, worst ${worst.toFixed(0)} ${unit}`
      : `${worst.toFixed(1)} ${unit}`;
  console.log(`${title}: ${figures} (limit ${limit} ${unit}${worst > limit ? ": OVER" : ""})`);
  if (worst > limit) process.exitCode = 1;
}

// Given a folder, it keeps the report there, and measures one that is there already.
const kept = process.argv.at(2);
const folder = kept ?? (await mkdtemp(join(tmpdir(), "stepscope-report-")));
const path = join(folder, REPORT_FILE);
const browser = await launchChromium();
try {
  if (!(await stat(path).catch(() => undefined))) await writeReport(folder);
  console.log(
    `${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, Chromium ${browser.version()} without a GPU`,
  );
  report("Size", [(await stat(path)).size / 1e6], "MB", 30);
  const loads: number[] = [];
  for (let load = 1; load < LOADS; load++) {
    const [page, time] = await timeLoad(browser, pathToFileURL(path).href);
    loads.push(time);
    await page.close();
  }
  const [page, time] = await timeLoad(browser, pathToFileURL(path).href);
  report("Opening, until the states are drawn", [...loads, time], "ms", 2000);
  report("A change of layer, PCA of 2 × 4,000 markers", await timeLayers(page, "#explorer"), "ms", 200);
  await page.getByLabel("Follow a trace").selectOption({ index: 1 });
  report("The same with a trace's path", await timeLayers(page, "#explorer"), "ms", 200);
  report("A change of layer, Figure 4", await timeLayers(page, "#figure4-rank"), "ms", 200);
} finally {
  await browser.close();
  if (kept === undefined) await rm(folder, { recursive: true });
}
