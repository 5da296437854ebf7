import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/package.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { runPart } from "../../src/study/part.js";
import { readStudy } from "../../src/study/stages.js";
import { readLines, scratch } from "../support/files.js";

function studyFile(text: string) {
  const path = join(scratch(), "study.yaml");
  writeFileSync(path, `data: test.jsonl\nout: out\n${text}`);
  return path;
}

const LORA = "recipe: self-dual-lora, data: train.jsonl";

test("a trained checkpoint writes its traces as it was asked in training, and its earlier steps read them", async () => {
  const study = studyFile(`
fields: { question: q }
generate: true
evaluate: true
train: { data: train.jsonl }
checkpoints:
  - { name: base, model: owner/base, tracesOf: sft, generate: true, data: more.jsonl }
  - { name: sft, model: owner/base, template: owner/chat, train: { recipe: self-dual-lora } }
  - { name: rl, generate: { method: self-dual }, train: { from: sft, recipe: self-dual-grpo, judge: judge.yaml, heldOut: [] } }
`);
  const at = (path: string) => join(study, "..", path);
  for (const step of [100, 20, 5]) mkdirSync(at(`out/training/sft/checkpoint-${step}`), { recursive: true });
  const { trainings, generations, extractions, evaluation, analysis } = await readStudy(study, {});
  expect(trainings).toMatchObject([
    {
      model: "owner/base",
      template: "owner/chat",
      data: at("train.jsonl"),
      heldOut: ["more.jsonl", "test.jsonl"].map((name) => ({ data: at(name), fields: { question: "q" } })),
    },
    { model: at("out/training/sft/final"), judge: at("judge.yaml"), heldOut: [] },
  ]);
  expect(generations.map(({ model, prompt }) => [model, prompt])).toEqual([
    ["owner/base", undefined],
    [at("out/training/sft/final"), at("out/training/sft/prompt.txt")],
    [at("out/training/rl/final"), undefined],
  ]);
  expect(analysis.names).toEqual(["base", "sft-5", "sft-20", "sft", "rl"]);
  expect(extractions.map(({ data }) => data)).toEqual(
    ["sft", "sft", "sft", "sft", "rl"].map((name) => at(`out/traces/${name}.jsonl`)),
  );
  expect(evaluation!.names).toEqual(["base", "sft", "rl"]);
  await expect(runPart({ study, only: ["extract"] })).rejects.toThrow(/has training still to do/);
});

test.each([
  [`train: { ${LORA} }\ncheckpoints: [{ name: a, model: m }]`, /no checkpoint is trained/],
  ["checkpoints: [{ name: a, model: m, train: true }]", /checkpoint a, train: recipe/],
  [`checkpoints: [{ name: a, train: { ${LORA}, model: m } }]`, /model belongs to the checkpoint/],
  [`checkpoints: [{ name: a, train: { ${LORA}, from: b } }]`, /from names a trained checkpoint above/],
  [
    `checkpoints: [{ name: a, model: m, train: { ${LORA} } }, { name: a-2, model: m }]`,
    /a-2 is kept for a step/,
  ],
  [
    "checkpoints: [{ name: a, model: m, train: { recipe: self-dual-grpo, data: x, trainer: verl } }]",
    /cannot launch verl/,
  ],
])("the training in %j is refused", async (text, message) => {
  await expect(readStudy(studyFile(text), {})).rejects.toThrow(message);
});

test("the example trains on the generator's own traces", async () => {
  const { trainings } = await readStudy(packagePath("examples/fine-tune.yaml"), {});
  expect(readLines(trainings[0].data)).toEqual(sampleRecords({ count: 256, seed: 1 }));
});
