import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analyze, type AnalyzeOptions, exportStore, importStore } from "../../src/index.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { groupBy } from "../../src/numerics/sampling.js";
import { readLines, scratch, writeLines } from "../support/files.js";
import { extracted, imported, normal, readCsv, writeNpy } from "../support/stores.js";

async function analysed(stores: string[], options: Partial<AnalyzeOptions>) {
  const out = scratch();
  const result = await analyze({ stores, out, bundledProbes: false, ...options });
  return { ...result, out, table: (name: string) => readCsv(join(out, `${name}.csv`)) };
}

/** Problems with four near-identical rows each. Layer 1 also holds `planted`; `coin` is in no layer. */
function problems(count: number, seed: number) {
  const draw = normal(seed);
  const rows = [];
  const states = [];
  for (let problem = 0; problem < count; problem++) {
    const centre = Array.from({ length: 24 }, draw);
    const labels = { planted: problem % 2 === 0, coin: draw() > 0 ? "heads" : "tails" };
    for (let sample = 0; sample < 4; sample++) {
      const noise = centre.map((value) => value + 0.05 * draw());
      rows.push({
        trace: `${problem}#${sample}`,
        group: `p${problem}`,
        site: "step",
        step: sample + 1,
        ...labels,
      });
      states.push([noise, noise.with(0, labels.planted ? 9 : -9)]);
    }
  }
  return { rows, states };
}

test("geometry has its closed form, and is an empty cell with a reason where it is undefined", async () => {
  // ±2 on one axis and ±1 on another: eigenvalue shares of 0.8 and 0.2.
  const cross = [
    [2, 0, 0],
    [-2, 0, 0],
    [0, 1, 0],
    [0, -1, 0],
  ];
  const states = [...cross, [5, 5, 5]].map((point) => [[0.1, 0.2, 0.3], point.map((value) => value + 1e4)]);
  const rows = states.map((_, index) => ({ trace: index, site: "step", step: index < 4 ? 1 : 2 }));
  const { table } = await analysed([await imported(states, rows, "base")], { only: ["geometry"] });
  const lines = table("geometry");
  const find = (layer: string, step: string, metric: string) =>
    lines.find((line) => line.layer === layer && line.step === step && line.metric === metric)!;

  expect(Object.keys(lines[0]).slice(0, 9).join()).toBe("checkpoint,layer,site,step,n,metric,value,low,high");
  expect(find("1", "1", "distance")).toMatchObject({
    checkpoint: "base",
    site: "step",
    n: "4",
    value: "1.5",
  });
  expect(Number(find("1", "1", "erank").value)).toBeCloseTo(0.8 ** -0.8 * 0.2 ** -0.2, 9);
  expect(Number(find("1", "1", "id").value)).toBeCloseTo(1 / 0.68, 9);
  expect(find("0", "1", "erank")).toMatchObject({ value: "", note: "all rows are the same" });
  expect(find("1", "2", "distance")).toMatchObject({ value: "", note: "only one row" });
});

test("a planted label is found in its layer, and one that depends only on the problem probes at chance", async () => {
  const { rows, states } = problems(240, 1);
  const options = { only: ["probes" as const], labels: ["planted", "coin"] };
  const { probes } = await analysed([await imported(states, rows)], options);
  const scores = probes.filter(
    ({ metric, classifier }) => metric === "accuracy" && classifier !== "majority",
  );
  expect(scores).toHaveLength(12);
  for (const { probe, layer, value } of scores) {
    if (probe === "planted" && layer === 1) expect(value).toBeGreaterThan(0.97);
    // Three standard errors of 240 problems.
    else expect(Math.abs(value - 0.5)).toBeLessThan(0.1);
  }

  // Were a problem's rows split between folds, its neighbours would give the coin away.
  const ungrouped = await analysed(
    [
      await imported(
        states,
        rows.map((row) => ({ ...row, group: row.trace })),
      ),
    ],
    options,
  );
  const leaked = ungrouped.probes.find(
    ({ probe, classifier }) => probe === "coin" && classifier === "forest",
  );
  expect(leaked?.value).toBeGreaterThan(0.9);
});

test("a problem is in one fold in every layer and checkpoint, and a second checkpoint leaves the first's scores alone", async () => {
  const { rows, states } = problems(30, 2);
  const base = await imported(states, rows, "base");
  const tuned = await imported(states.slice(20).reverse(), rows.slice(20).reverse(), "tuned");
  const options = { only: ["probes" as const], labels: ["coin"], predictions: true };
  const [both, alone] = [
    await analysed([base, tuned], options),
    await analysed([base], { ...options, workers: 1 }),
  ];

  const predictions = both.table("predictions");
  for (const lines of groupBy(predictions, ({ group }) => group).values()) {
    expect(new Set(lines.map(({ fold }) => fold)).size).toBe(1);
  }
  expect(both.probes.filter(({ checkpoint }) => checkpoint === "base")).toEqual(alone.probes);
  const own = predictions.filter(
    (line) => line.checkpoint === "tuned" && line.layer === "1" && line.classifier === "svm",
  );
  const reported = both.probes.find(
    (row) => row.checkpoint === "tuned" && row.layer === 1 && row.classifier === "svm",
  );
  expect(reported?.value).toBe(own.filter(({ label, predicted }) => label === predicted).length / 100);
  expect(readFileSync(both.report, "utf8")).toContain(
    "They share 25 problems; 5 are only in base and 0 only in tuned.",
  );
});

test("a probe file filters rows and gathers classes, and small classes are named and left out", async () => {
  const { rows, states } = problems(20, 3);
  const store = await imported(
    states,
    rows.map((row, index) => ({ ...row, kind: index < 8 ? "rare" : row.planted })),
  );
  const file = join(scratch(), "early.yaml");
  writeFileSync(
    file,
    "rows: {planted: true}\nlabel: step\nclasses: {early: [1, 2], late: 4}\nclassifiers: [knn]\n",
  );
  const { setups, probes } = await analysed([store], { only: ["probes"], probes: [file], labels: ["kind"] });
  expect(setups).toMatchObject([
    { probe: "early", classes: ["early", "late"], eligible: 30, problems: 10 },
    { probe: "kind", classes: ["false", "true"], leftOut: ["rare"], eligible: 72 },
  ]);
  const early = probes.filter(
    ({ probe, metric, layer }) => probe === "early" && metric === "accuracy" && layer === 0,
  );
  expect(early).toMatchObject([{ classifier: "knn" }, { classifier: "majority", value: 2 / 3 }]);
});

test("PCA's signs stay steady when a layer is mirrored or its outlier changes side", async () => {
  const line = [-3, -2, -1, 0, 1, 2, 3];
  const states = line.map((x) => [
    [x === 3 ? 4 : x, 0],
    [-(x === -3 ? -4 : x), 0],
  ]);
  const { projections } = await analysed(
    [
      await imported(
        states,
        line.map((x) => ({ trace: x })),
      ),
    ],
    { only: ["projections"] },
  );
  const [first, second] = projections.filter(({ method }) => method === "pca");
  expect(first.x[6] * second.x[6]).toBeGreaterThan(0);
});

test("users' text stays text in the page, the tables and file names", async () => {
  const { rows, states } = problems(12, 4);
  const column = "../<img src=x onerror=alert(1)>";
  const labelled = rows.map((row) => ({
    ...row,
    site: "x",
    [column]: row.planted ? "=1+1" : "</svg><script>",
  }));
  const options = { labels: [column], names: ["@<b>"], predictions: true, title: "<script>" };
  const { report, table, out } = await analysed([await imported(states, labelled)], options);
  // Our own program comes after the text.
  const [page] = readFileSync(report, "utf8").split("</main>");
  expect(page).not.toMatch(/<script(?! type="text\/plain")|<img src=x|<b>/);
  expect(page).toContain("&lt;/svg&gt;&lt;script&gt;");
  expect(new Set(table("predictions").map(({ label }) => label))).toEqual(
    new Set(["'=1+1", "</svg><script>"]),
  );
  expect(table("geometry")[0].checkpoint).toBe("'@<b>");
  expect(table("projections").some(({ x }) => Number(x) < 0)).toBe(true);
  expect(
    readdirSync(join(out, "figures")).filter((name) => !/^[\w-]+\.(svg|png|vl\.json)$/.test(name)),
  ).toEqual([]);
});

test("mistakes are named before any work is done", async () => {
  const { rows, states } = problems(6, 5);
  const store = await imported(states, rows);
  await expect(analysed([store], { labels: ["coins"] })).rejects.toThrow(
    /column "coins".*columns are: .*coin\./,
  );
  await expect(analysed([store, store], {})).rejects.toThrow(/Two stores are named store/);
  await expect(analysed([store], { layers: "1-2" })).rejects.toThrow(/has no layer 2. Its layers are 0-1/);
  const out = scratch();
  writeFileSync(join(out, "report.html"), "mine");
  await expect(analyze({ stores: [store], out })).rejects.toThrow(/report.html was not written by Stepscope/);
});

test("--label takes the records' own field, not the syntax label of the same name", async () => {
  const data = writeLines(
    sampleRecords({ count: 12 }).map((record, index) => ({ ...record, label: index % 2 })),
  );
  const { path } = await extracted({ data, layers: 1 });
  const { setups } = await analysed([path], { only: ["probes"], labels: ["label"] });
  expect(setups).toMatchObject([{ probe: "label", classes: ["0", "1"] }]);
});

test("folds are stratified for each checkpoint where their labels differ", async () => {
  const { rows, states } = problems(40, 6);
  const other = rows.map((row, index) => ({ ...row, planted: index < 80 }));
  const stores = [await imported(states, rows, "a"), await imported(states, other, "b")];
  const { setups } = await analysed(stores, { only: ["probes"], labels: ["planted"], layers: 0 });
  for (const { labels, folds } of setups) {
    const positives = [0, 1, 2, 3, 4].map(
      (fold) => labels.filter((label, row) => label === 1 && folds[row] === fold).length,
    );
    expect(positives).toEqual([16, 16, 16, 16, 16]);
  }
});

test("a misspelt value in a probe file is an error", async () => {
  const { rows, states } = problems(6, 7);
  const file = join(scratch(), "p.yaml");
  writeFileSync(file, "label: coin\nclasses: {up: Heads}\notherwise: down\n");
  await expect(analysed([await imported(states, rows)], { probes: [file] })).rejects.toThrow(
    /lists "Heads".*values are: heads, tails/,
  );
});

test("an export that was filtered and imported is not said to have the same tokens", async () => {
  const { path } = await extracted({ layers: 1 });
  const [folder, copy] = [scratch(), join(scratch(), "part")];
  await exportStore({ store: path, out: folder });
  const rows = writeLines(readLines(join(folder, "rows.jsonl")).slice(0, 2), join(folder, "rows.jsonl"));
  await importStore({ states: writeNpy([[[1, 2]], [[3, 5]]], join(folder, "states.npy")), rows, out: copy });
  const { report } = await analysed([path, copy], { only: ["geometry"] });
  expect(readFileSync(report, "utf8")).toContain("store and part differ in their rows");
});
