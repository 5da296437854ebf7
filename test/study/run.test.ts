import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../../src/index.js";
import { packagePath } from "../../src/package.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { readStudy } from "../../src/study/stages.js";
import { fixture, readLines, scratch, writeLines } from "../support/files.js";

function studyFile(text: string) {
  const path = join(scratch(), "study.yaml");
  writeFileSync(path, text);
  return path;
}

test("a study goes from traces to figures 2 to 5, and then does only what has changed", async () => {
  const study = studyFile(`
data: traces.jsonl
out: result
extract: { template: ${fixture("checkpoints/qwen2")}, layers: "0,3", matchedTokens: 100, codeTokens: 150, device: cpu }
checkpoints:
  - { name: base, model: ${fixture("checkpoints/qwen2")} }
  - { name: tuned, model: ${fixture("checkpoints/qwen3")} }
analyze: { minProblems: 10 }
`);
  const records = sampleRecords({ count: 12 });
  writeLines(records, join(study, "../traces.jsonl"));
  const { report, extractions } = await run({ study });
  expect(extractions.every(({ computedTokens }) => computedTokens > 0)).toBe(true);

  const folder = join(study, "../result/figures");
  const stems = readdirSync(folder)
    .filter((name) => name.endsWith(".svg"))
    .map((name) => name.slice(0, -4));
  expect(stems.filter((stem) => stem.startsWith("figure"))).toEqual([
    "figure2-pca",
    "figure2-tsne",
    "figure3-distance",
    "figure4-rank",
    "figure5-accuracy",
    "figure5-calls",
    "figure5-categories",
  ]);
  for (const stem of stems) {
    const svg = readFileSync(join(folder, `${stem}.svg`), "utf8");
    expect(svg).toContain("Synthetic traces");
    expect(svg).toContain("tuned");
    expect(svg).not.toMatch(/NaN|undefined/);
    expect(
      readFileSync(join(folder, `${stem}.png`))
        .subarray(1, 4)
        .toString(),
    ).toBe("PNG");
    expect(JSON.parse(readFileSync(join(folder, `${stem}.vl.json`), "utf8")).$schema).toContain("vega-lite");
  }
  const page = readFileSync(report, "utf8");
  expect(page).toContain("base and tuned read the same tokens");
  expect(page).not.toMatch(/(src|href)="(https?:)?\/\//);

  const reused = [{ computedTokens: 0 }, { computedTokens: 0 }];
  expect(await run({ study })).toMatchObject({ analysed: false, extractions: reused });
  rmSync(join(folder, "figure4-rank.png"));
  expect(await run({ study })).toMatchObject({ analysed: true, extractions: reused });
  writeLines(
    records.map((record) => ({ ...record, topic: "new" })),
    join(study, "../traces.jsonl"),
  );
  expect(await run({ study })).toMatchObject({ analysed: true, extractions: reused });
});

test.each([
  ["data: a\ncheckpoint: []", /no key "checkpoint" \(did you mean checkpoints\?\)/],
  [
    "data: a\ncheckpoints: [{ name: a, model: m, layer: 3 }]",
    /checkpoint a: there is no key "layer" \(did you mean layers/,
  ],
  ["checkpoints: [{ name: a, model: m }]", /checkpoint a: data is missing/],
  ["data: a\ncheckpoints: [{ name: ../a, model: m }]", /checkpoints.0.name/],
  ["data: a\ncheckpoints: [{ name: a, model: m }, { name: A, model: n }]", /two checkpoints are named A/],
  [
    "data: a\ncheckpoints: [{ name: a, model: m }]\nanalyze: { label: x }",
    /analyze: there is no key "label" \(did you mean labels/,
  ],
  ["checkpoints: [", /not valid YAML/],
])("the study %j is refused", async (text, message) => {
  await expect(run({ study: studyFile(text) })).rejects.toThrow(message);
});

test("the demo reads the generator's own traces, through one template", async () => {
  const { extractions } = await readStudy(packagePath("examples/demo.yaml"), {});
  expect(extractions.map(({ template }) => template)).toEqual([
    "smollm2-135m-instruct",
    "smollm2-135m-instruct",
  ]);
  expect(readLines(extractions[0].data)).toEqual(sampleRecords({ count: 64 }));
});

test("a study generates, grades, and gives the same tokens and their scores to a second reader", async () => {
  const study = studyFile(`
data: ${fixture("traces.jsonl")}
out: result
generate: { prefix: "Step 1: \\\\boxed{7}\\nStep 2:", maxTokens: 8, device: cpu }
evaluate:
extract: { device: cpu }
checkpoints:
  - { name: reader, model: ${fixture("checkpoints/qwen2")}, tracesOf: writer }
  - { name: writer, model: ${fixture("checkpoints/qwen3")} }
analyze: { only: [geometry], minProblems: 2 }
`);
  const { generations, evaluation, extractions } = await run({ study });
  expect(generations.map(({ path }) => path)).toEqual([join(study, "../result/traces/writer.jsonl")]);
  expect(evaluation!.summary.files.map(({ name }) => name)).toEqual(["writer"]);
  const written = readLines(generations[0].path);
  for (const { path } of extractions) {
    const stored = readLines(join(path, "traces.jsonl"));
    expect(stored.map(({ ids }) => ids)).toEqual(written.map(({ generation }) => generation.ids));
    expect(stored.map(({ labels }) => labels.correct)).toEqual(
      evaluation!.scores.map(({ correct }) => correct),
    );
  }
  expect((await run({ study })).generations).toMatchObject([{ generated: 0, reused: written.length }]);
});

test.each([
  [
    "data: a\ncheckpoints: [{ name: a, model: m, tracesOf: b }]",
    /tracesOf names b, which generates no traces/,
  ],
  ["data: a\ngenerate: { out: x }\ncheckpoints: [{ name: a, model: m }]", /out is set by the study itself/],
  ["data: a\nexecute: { data: x }\ncheckpoints: [{ name: a, model: m }]", /data belongs at the top/],
])("the stages of %j are refused", async (text, message) => {
  await expect(run({ study: studyFile(text) })).rejects.toThrow(message);
});

test("a training run's folders become checkpoints in the order of their steps, and read what execute drew", async () => {
  const study = studyFile(`
data: traces.jsonl
out: result
execute: true
checkpoints:
  - { name: base, model: owner/base }
  - { name: lora, model: owner/base, adapter: saves/checkpoint-* }
`);
  await expect(readStudy(study, {})).rejects.toThrow(/has no checkpoint-N folders/);
  for (const name of ["checkpoint-100", "checkpoint-20", "checkpoint-best", "runs"])
    mkdirSync(join(study, "../saves", name), { recursive: true });
  const { extractions, analysis } = await readStudy(study, {});
  expect(analysis.names).toEqual(["base", "lora-20", "lora-100"]);
  expect(extractions[2]).toMatchObject({
    model: "owner/base",
    adapter: join(study, "../saves/checkpoint-100"),
    executed: join(study, "../result/executed/base"),
  });
});
