import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import type { Browser, Locator, Page } from "playwright-core";
import sharp from "sharp";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type AnalysisOutput, analyze, view } from "../../src/index.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { scratch, writeLines } from "../support/files.js";
import { extracted, imported, readCsv } from "../support/stores.js";
import { drawDiagram, writeTracedStore } from "../support/traced-stores.js";
import { drawn, launchChromium } from "./chromium.js";

const MARKUP = `</script><img src=x onerror="document.title='broken'"><!--`;
const FORMULA = '=HYPERLINK("x")';
const TUNED = `tuned "'\\<b>&_`;

const records = sampleRecords({ count: 40 }).map((record, index) => ({
  ...record,
  grade: { mark: index % 2 === 0 ? FORMULA : MARKUP },
  length: record.response.length,
  ...(index === 0 && {
    question: `${MARKUP} $\\href{javascript:alert(1)}{x} \\includegraphics{x.png}$`,
    response: record.response
      .replace("Step 2:", `Step 2: ${MARKUP}`)
      .replace("```python\n", `\`\`\`python\n# ${MARKUP}\r\n`),
  }),
}));

let browser: Browser;
let analysis: AnalysisOutput;
const folder = mkdtempSync(join(tmpdir(), "stepscope-"));

beforeAll(async () => {
  const png = await drawDiagram(0);
  const stores = await Promise.all(
    [0, 1].map((tuning) =>
      writeTracedStore({
        path: join(folder, `s${tuning}`),
        records,
        layers: [0, 1, 2, 4],
        tuning,
        diagram: () => png,
      }),
    ),
  );
  analysis = await analyze({
    stores,
    names: ["base", TUNED],
    out: folder,
    title: MARKUP,
    labels: ["grade.mark"],
    maxRows: 400,
    predictions: true,
  });
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A tab with the report in it. The test fails if the page asks for anything else, or writes to the console. */
async function opened(width = 1300, url = pathToFileURL(analysis.report).href) {
  const page = await browser.newPage({ viewport: { width, height: 900 }, offline: url.startsWith("file:") });
  page.setDefaultTimeout(30_000);
  const faults: string[] = [];
  page.on("request", (request) => {
    if (request.url() !== url && !/^(data|blob):/.test(request.url()))
      faults.push(`request: ${request.url()}`);
  });
  page.on("console", (message) => faults.push(`${message.type()}: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(String(error)));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  await drawn(page, "#explorer");
  return page;
}

async function download(page: Page, button: Locator) {
  const [file] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

const saved = (page: Page, figure: string, format: string) =>
  download(page, page.locator(figure).getByRole("button", { name: format }));
const savedRows = async (page: Page, figure: string) =>
  parse<Record<string, string>>((await saved(page, figure, "CSV")).bytes, { columns: true });

async function press(page: Page, ...keys: string[]) {
  await (await drawn(page, "#explorer")).focus();
  for (const key of keys) await page.keyboard.press(key);
}

const text = (locator: Locator) => expect.poll(() => locator.textContent(), { timeout: 20_000 });

test("the slider moves the explorer to that layer's own coordinates, and the line on every curve", async () => {
  const page = await opened();
  const ruleOf = async () =>
    (await drawn(page, "#figure3-distance"))
      .locator(".mark-rule.role-mark line")
      .last()
      .getAttribute("transform");
  const pixels = async () =>
    (await drawn(page, "#explorer"))
      .locator("canvas")
      .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const before = [await ruleOf(), await pixels()];
  await page.getByLabel("Layer", { exact: true }).press("End");
  await text(page.locator(".slider output")).toBe("4");
  expect(await ruleOf()).not.toBe(before[0]);
  expect(await pixels()).not.toBe(before[1]);
  expect(await page.locator("#explorer .chart").getAttribute("aria-label")).toContain("base, layer 4");

  for (const [label, method] of [
    ["PCA", "pca"],
    ["t-SNE", "tsne"],
  ]) {
    await page.getByRole("radio", { name: label }).check();
    const lines = await savedRows(page, "#explorer");
    const projections = analysis.projections.filter(
      (each) => each.set === "markers" && each.layer === 4 && each.method === method,
    );
    expect(projections).toHaveLength(2);
    for (const { checkpoint, rows, x, y } of projections) {
      const own = lines.filter((line) => line.checkpoint === checkpoint);
      expect(own.map(({ row }) => Number(row))).toEqual(rows);
      for (const [axis, values] of Object.entries({ x, y })) {
        const worst = Math.max(...own.map((line, index) => Math.abs(Number(line[axis]) - values[index])));
        expect(worst).toBeLessThan(1e-5 * (Math.max(...values) - Math.min(...values)));
      }
    }
  }
});

test("pointing at where the analysis puts a token shows it in its context, and a click opens its trace", async () => {
  const page = await opened();
  await page.getByRole("radio", { name: "Code tokens" }).check();
  await page.getByRole("checkbox", { name: TUNED }).uncheck();
  const canvas = (await drawn(page, "#explorer")).locator("canvas");

  // The lowest coloured pixel belongs to the point with the least y.
  const [left, top] = await canvas.evaluate((element: HTMLCanvasElement) => {
    const { data, width } = element.getContext("2d")!.getImageData(0, 0, element.width, element.height);
    let at = data.length - 4;
    while (Math.max(...data.subarray(at, at + 3)) - Math.min(...data.subarray(at, at + 3)) < 60) at -= 4;
    return [(at / 4) % width, Math.floor(at / 4 / width)];
  });
  const { rows, y } = analysis.projections.find(
    (each) => each.set === "code_tokens" && each.layer === 2 && each.method === "pca",
  )!;
  const row = analysis.checkpoints[0].rows[rows[y.indexOf(Math.min(...y))]];
  const { response } = records.find(({ id }) => id === row.trace)!;

  await canvas.hover({ position: { x: left, y: top } });
  const tooltip = page.locator(".tooltip");
  await text(tooltip).toContain(`${row.trace} in base`);
  await text(tooltip.locator("mark")).toBe(row.text);
  await text(tooltip.locator("pre")).toContain(response.slice(row.token_start! - 30, row.token_end! + 10));

  await canvas.click({ position: { x: left, y: top } });
  const reader = page.getByRole("complementary", { name: "Trace" });
  await text(reader.locator("h2")).toContain(row.trace);
  expect((await reader.locator("pre.code mark").allTextContents()).join("")).toBe(row.text);
  expect(await reader.locator(".katex").count()).toBeGreaterThan(2);
  expect(await reader.locator(".hljs-keyword").first().textContent()).toBe("import");
  const diagrams = reader.locator("pre.code + .picture img");
  expect(await diagrams.count()).toBe(response.match(/```python/g)!.length);
  await expect
    .poll(() => diagrams.first().evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBe(480);
  expect(await page.getByLabel("Follow a trace").inputValue()).toBe(row.trace);
});

test("the keyboard walks a trace and opens it; its path goes through its steps in order", async () => {
  const page = await opened();
  await press(page, "ArrowRight", "ArrowDown", "ArrowRight", "PageDown");
  await text(page.locator(".tooltip")).toMatch(/synthetic-0002 in tuned[^]*step_code · step 1/);
  await page.keyboard.press("Enter");
  await text(page.locator(".reader mark")).toBe("step_code");
  await page.keyboard.press("Escape");
  expect(await page.locator(".reader").isHidden()).toBe(true);
  expect(await page.evaluate(() => document.activeElement?.className)).toBe("chart");

  const svg = (await saved(page, "#explorer", "SVG")).bytes.toString();
  const labels = [...svg.matchAll(/translate\(([\d.]+),[-\d.]+\)"[^>]*stroke="white"[^>]*>(\w+)</g)].slice(
    0,
    8,
  );
  const corners = /mark-line role-mark[^>]*><path d="M([^"]+)"/.exec(svg)![1].split("L");
  const along = corners.map(
    (corner) => labels.find(([, x]) => Math.abs(Number(x) - 7 - parseFloat(corner)) < 0.01)?.[2],
  );
  expect(along).toEqual(["1", "1c", "2", "2c", "3", "3c", "4", "4c"]);
});

test("a trace's markup is shown as text, and a label that starts with = stays text in a spreadsheet", async () => {
  const page = await opened();
  await page.getByLabel("Colour by").selectOption("grade.mark");
  await press(page, "ArrowRight", "ArrowRight", "ArrowRight");
  await text(page.locator(".tooltip pre")).toContain("Step 2: </script><img src=x");
  await page.keyboard.press("Enter");
  const reader = page.locator(".reader");
  await text(reader.locator(".prose").last()).toContain(`Step 2: ${MARKUP}`);
  await text(reader.locator("pre.code").first()).toContain(`# ${MARKUP}\r\n`);
  await reader.getByRole("radio", { name: "As the model read it" }).check();
  await text(reader.locator(".verbatim")).toBe(`Solve this.\n${records[0].question}${records[0].response}`);
  await reader.getByRole("radio", { name: "Typeset" }).check();
  expect(await page.locator('img:not([src^="data:image/webp"]), .reader a, main b').count()).toBe(0);
  expect(await page.title()).toBe(MARKUP);

  const lines = await savedRows(page, "#explorer");
  expect(new Set(lines.map(({ colour }) => colour))).toEqual(new Set([`'${FORMULA}`, MARKUP]));
  expect(
    lines.filter(({ trace }) => trace === records[2].id).every(({ colour }) => colour === `'${FORMULA}`),
  ).toBe(true);
  expect(lines.some(({ x }) => Number(x) < 0)).toBe(true);
  const written = readCsv(join(folder, "predictions.csv")).filter(({ probe }) => probe === "grade.mark");
  expect(new Set(written.map(({ label }) => label))).toEqual(new Set([`'${FORMULA}`, MARKUP]));
  expect((await saved(page, "#explorer", "SVG")).bytes.toString()).not.toContain("<img");
});

test("every chart draws inside a narrow window and downloads, with its caveats on it", async () => {
  const page = await opened(375);
  const names = await page.locator("[data-figure]").evaluateAll((figures) => figures.map(({ id }) => id));
  expect(names).toEqual(
    expect.arrayContaining(["figure3-distance", "controlled-rank", "paired-cka", "table5-accuracy"]),
  );
  for (const name of names) {
    const switcher = page.locator(`.switcher:has(#${name})`);
    const place = await page
      .locator(`.pane:has(#${name})`)
      .evaluate((pane) => [...pane.parentElement!.children].indexOf(pane) - 1);
    await switcher.getByRole("radio").nth(place).check();
    const svg = (await drawn(page, `#${name}`)).locator("svg");
    const { x, width } = (await svg.boundingBox())!;
    expect(x + width, name).toBeLessThanOrEqual(375);
    expect(await svg.textContent(), name).toContain("Synthetic traces");
    expect((await savedRows(page, `#${name}`)).length, name).toBeGreaterThan(0);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test("a curve's CSV, tooltip and pictures agree with the analysis", async () => {
  const page = await opened();
  const figure = "#figure3-distance";
  const lines = await savedRows(page, figure);
  const distances = analysis.geometry.filter(
    ({ metric, step, site }) => metric === "distance" && step === 2 && site === "step",
  );
  expect(
    lines
      .filter(({ site, step }) => site === "step" && step === "2")
      .map(({ value, low }) => [Number(value), Number(low)]),
  ).toEqual(distances.map(({ value, low }) => [value, low]));

  // The first dot is the base's first step at layer 0.
  const dot = (await drawn(page, figure)).locator(".mark-symbol.role-mark path").first();
  await dot.click({ force: true });
  await text(page.locator(".slider output")).toBe("0");
  const shown = Number(await page.locator(".tooltip b").textContent());
  expect(
    lines.some(
      ({ checkpoint, layer, value }) =>
        checkpoint === "base" && layer === "0" && Number(Number(value).toPrecision(4)) === shown,
    ),
  ).toBe(true);

  const [svg, png] = [await saved(page, figure, "SVG"), await saved(page, figure, "PNG")];
  expect([svg.name, png.name]).toEqual(["figure3-distance.svg", "figure3-distance.png"]);
  expect(svg.bytes.toString()).toContain("Residual norms grow with depth");
  const [vector, raster] = await Promise.all([svg, png].map(({ bytes }) => sharp(bytes).metadata()));
  expect([raster.format, raster.width]).toEqual(["png", 3 * vector.width]);
});

test("the claims come first, with both verdicts and every part, and tables download as LaTeX", async () => {
  const page = await opened();
  expect(await page.locator("section").first().getAttribute("id")).toBe("claims");
  const claims = analysis.claims.filter(({ checkpoint }) => checkpoint === TUNED);
  expect(claims).toHaveLength(6);
  for (const [index, { paper, controlled, sentences, parts }] of claims.entries()) {
    const card = page.locator(".claim:visible").nth(index);
    expect(
      (await card.locator("dt .verdict").allTextContents()).map((badge) => badge.trim().split(/\s+/)[1]),
    ).toEqual([paper, controlled]);
    expect(await card.locator("dd").allTextContents()).toEqual([sentences.paper, sentences.controlled]);
    expect(await card.locator("tbody tr").count()).toBe(parts.length);
  }

  const { name, bytes } = await download(
    page,
    page.locator("#table-table5-accuracy").getByRole("link", { name: "LaTeX" }),
  );
  const cell = analysis.symbols.scores.find(
    (score) =>
      score.layer === null &&
      score.symbol === "mean" &&
      score.classifier === "svm" &&
      score.metric === "accuracy" &&
      score.modality === "code",
  )!;
  expect(name).toBe("table5-accuracy.tex");
  expect(bytes.toString()).toContain(
    `Linear SVM & ${cell.value.toFixed(2)} [${cell.low!.toFixed(2)}, ${cell.high!.toFixed(2)}] & `,
  );
  expect(bytes.toString()).toContain("\\textbackslash{}\\textless{}b\\textgreater{}\\&\\_: code");
});

test("axe finds no barrier to a keyboard or a screen reader, with a trace open", async () => {
  const page = await opened();
  await drawn(page, "#figure3-distance");
  await press(page, "ArrowRight", "ArrowDown", "Enter");
  await page.locator(".reader .katex").first().waitFor();
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  const { violations } = await page.evaluate<{ violations: { id: string; nodes: { html: string }[] }[] }>(
    "axe.run({ preload: false })",
  );
  expect(violations.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
});

test("the token that a real tokenizer found is the one that is marked, also when served", async () => {
  const data = writeLines(
    sampleRecords({ count: 6 }).map((record) => ({ ...record, response: `😀 é\n${record.response}` })),
  );
  const { path, rows } = await extracted({ data, layers: "0,2" });
  const out = scratch();
  await analyze({ stores: [path], out, only: ["projections"] });
  const { url, close } = await view({ folder: out, serve: true, open: false });
  onTestFinished(close);
  const page = await opened(1300, url);
  await page.getByRole("radio", { name: "Code tokens" }).check();
  for (const { token, text: letters } of rows.filter(({ site }) => site === "code_token").slice(0, 5)) {
    await press(page, "ArrowRight");
    await text(page.locator(".tooltip")).toContain(`token ${token}`);
    // This tokenizer's offsets leave out a token's leading space.
    await text(page.locator(".tooltip mark")).toBe(String(letters).trimStart());
  }
});

test("states with no text can be explored, and a layer with no picture says which one is shown", async () => {
  const states = Array.from({ length: 8 }, (_, row) => [
    [1, 1],
    [row, row % 3],
  ]);
  const out = scratch();
  const { report } = await analyze({
    stores: [
      await imported(
        states,
        states.map((_, trace) => ({ trace })),
      ),
    ],
    out,
  });
  const page = await opened(1300, pathToFileURL(report).href);
  await page.getByLabel("Layer", { exact: true }).press("Home");
  await press(page, "ArrowRight", "Enter");
  await text(page.locator(".reader")).toContain("The store does not hold this trace's text.");
  const { name, bytes } = await saved(page, "#explorer", "SVG");
  expect(name).toBe("other-pca-layer-1.svg");
  expect(bytes.toString()).toContain("Layer 0 has no PCA; this is the nearest.");
});
