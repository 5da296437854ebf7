import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { openCheckpoint } from "../../src/checkpoint/checkpoint.js";
import { silent } from "../../src/progress.js";
import { configText, llamaFactoryConfig, trlConfig } from "../../src/train/configs.js";
import { layOut, scheduleOf } from "../../src/train/layout.js";
import { type TrainOptions, tuningOf } from "../../src/train/options.js";
import { train } from "../../src/train/train.js";
import { fixture, readLines, scratch, writeLines } from "../support/files.js";
import { optionsWith, plan, RECORD, settingsWith } from "./plan.js";

const GRPO = { recipe: "self-dual-grpo", judge: "m@http://127.0.0.1:1/v1" } as const;
const VERL = { recipe: "self-dual-grpo", trainer: "verl", batchSize: 1, maxTokens: 100 } as const;

function configOf(changes: Partial<TrainOptions>, gpus: number, examples = 4400) {
  const settings = settingsWith(changes);
  const tuning = tuningOf(settings);
  const layout = layOut(settings, tuning, { gpus, gpu_bf16: true, cpu_bf16: false });
  const run = { ...tuning, ...layout, ...scheduleOf(settings, tuning, examples), folder: "/run" };
  return parse(configText(tuning.grpo ? trlConfig(run, tuning.grpo) : llamaFactoryConfig(run)));
}

const batches = (micro: number, accumulation: number) => ({
  per_device_train_batch_size: micro,
  gradient_accumulation_steps: accumulation,
});

test("on 8 GPUs the recipes are the papers'", () => {
  const shared = {
    max_steps: 138,
    warmup_steps: 14,
    lr_scheduler_type: "cosine",
    max_grad_norm: 1,
    bf16: true,
    report_to: "none",
  };
  expect(configOf({ recipe: "geomathcode-full" }, 8)).toMatchObject({
    ...shared,
    ...batches(1, 8),
    finetuning_type: "full",
    deepspeed: "/run/zero3.json",
  });
  expect(configOf({}, 8)).toMatchObject({
    ...shared,
    ...batches(4, 2),
    lora_target: "all",
    loraplus_lr_ratio: 16,
  });
  const selfDual = configOf({ recipe: "self-dual-lora" }, 8);
  expect(selfDual).toMatchObject({ ...batches(1, 4), lora_rank: 32, lora_alpha: 64, learning_rate: 5e-5 });
  expect(selfDual).not.toHaveProperty("loraplus_lr_ratio");
  // The paper's 4,400 problems take "about 200" steps.
  expect(configOf(GRPO, 8)).toMatchObject({
    ...batches(1, 48),
    num_generations: 6,
    max_steps: 204,
    learning_rate: 1e-6,
    loss_type: "grpo",
    max_prompt_length: null,
  });
});

test("a step keeps its size on any machine, or is refused", () => {
  expect(configOf({}, 0)).toMatchObject({ ...batches(4, 16), use_cpu: true, bf16: false });
  expect(configOf({}, 32)).toMatchObject(batches(2, 1));
  expect(configOf({ recipe: "geomathcode-full" }, 1)).not.toHaveProperty("deepspeed");
  expect(() => configOf({}, 3)).toThrow(/64 sequences cannot be split/);
  expect(() => configOf({ microBatch: 5 }, 1)).toThrow(/batches of 5/);
  expect(() => configOf({ device: "cuda" }, 0)).toThrow(/sees no GPU/);
  expect(() => configOf(GRPO, 1, 63)).toThrow(/takes 64 problems, and there are 63/);
});

test("a config reads the same in YAML 1.1, and --set cannot undo a promise", () => {
  expect(configText({ rate: 1e-7, other: 2.5e-7, word: "no" })).toBe(
    'rate: 1.0e-7\nother: 2.5e-7\nword: "no"\n',
  );
  expect(configOf({ set: { lora_alpha: 4, lora_dropout: 0.1 } }, 1)).toMatchObject({
    lora_alpha: 4,
    lora_dropout: 0.1,
  });
  for (const key of ["report_to", "template", "max_samples", "num_train_epochs"])
    expect(() => configOf({ set: { [key]: 1 } }, 1)).toThrow(`--set cannot change ${key}`);
});

test.each([
  [{ recipe: "self-dual-grpo" }, /needs a judge/],
  [{ trainer: "verl" }, /runs on llamafactory, not on verl/],
  [{ judge: GRPO.judge }, /judge applies only to self-dual-grpo/],
  [{ recipe: "geomathcode-full", rank: 4 }, /has no rank/],
  [{ steps: 2, epochs: 1 }, /either steps or epochs/],
  [{ model: fixture("vision/smolvlm") }, /LLaMA-Factory cannot train/],
  [{ ...GRPO, model: fixture("vision/qwen3_vl") }, /only language models/],
  [GRPO, /with 4096 tokens to answer in \(--max-tokens\), longer than 1024 tokens \(the model's context\)/],
  [{ ...VERL, model: fixture("checkpoints/gpt2") }, /verl needs a chat template/],
] as [Partial<TrainOptions>, RegExp][])("%j is refused, and nothing is written", async (changes, message) => {
  const options = optionsWith(changes);
  await expect(train(options)).rejects.toThrow(message);
  expect(existsSync(options.out)).toBe(false);
});

test("checkpoints that were trained in another way, or by someone else, are never continued", async () => {
  const out = scratch();
  const { fingerprint } = await plan({ out });
  mkdirSync(join(out, "checkpoint-1"));
  await expect(plan({ out })).rejects.toThrow(/checkpoint-1 was not written by Stepscope/);
  writeFileSync(join(out, "checkpoint-1/training.json"), JSON.stringify({ fingerprint }));
  await plan({ out });
  for (const [changes, message] of [
    [{ model: fixture("checkpoints/qwen3") }, "other weights"],
    [{ data: writeLines([{ ...RECORD, response: "4" }]) }, "other examples"],
    [{ epochs: 3 }, "steps 2, not 3"],
    [{ rank: 4 }, "LoRA"],
    [{ seed: 1 }, "seed 0, not 1"],
    [{ set: { lora_dropout: 0.1 } }, "--set {}, not"],
  ] as const)
    await expect(plan({ out, ...changes })).rejects.toThrow(`were trained with ${message}`);
});

test.each(["start", "prompt.txt", "llamafactory.yaml", ".incomplete", "final"])(
  "someone else's %s is left alone",
  async (name) => {
    const out = scratch();
    writeFileSync(join(out, name), "mine");
    await expect(train(optionsWith({ out }))).rejects.toThrow(/was not written by Stepscope/);
    expect(readFileSync(join(out, name), "utf8")).toBe("mine");
  },
);

test("verl's run starts from the borrowed template, keeps settings apart, and spares an edited config", async () => {
  const options = optionsWith({
    ...VERL,
    model: fixture("checkpoints/gpt2"),
    template: fixture("checkpoints/qwen2"),
  });
  const written = async (changes = {}) =>
    parse(readFileSync((await train({ ...options, ...changes })).path, "utf8"));
  const config = await written({ set: { "trainer.nnodes": 2 } });
  expect(config).toMatchObject({
    algorithm: { adv_estimator: "grpo" },
    actor_rollout_ref: {
      actor: { loss_agg_mode: "seq-mean-token-mean", use_kl_loss: true },
      rollout: { n: 6 },
    },
    trainer: { logger: ["console"], nnodes: 2 },
  });
  const { template } = await openCheckpoint({ model: config.actor_rollout_ref.model.path }, silent);
  expect(readFileSync(join(options.out, "start/config.json"), "utf8")).toBe(
    readFileSync(join(options.model, "config.json"), "utf8"),
  );
  expect(template.render("?")).toBe("<|im_start|>user\n?<|im_end|>\n<|im_start|>assistant\n");
  expect((await written({ learningRate: 1e-5 })).trainer.default_local_dir).not.toBe(
    config.trainer.default_local_dir,
  );

  appendFileSync(join(options.out, "verl.yaml"), "# mine\n");
  await expect(written()).rejects.toThrow(/verl.yaml has been changed/);
});

test("a second run deletes only what the first wrote", async () => {
  const options = optionsWith(VERL);
  const at = (name: string) => join(options.out, name);
  await train(options);
  mkdirSync(at("images"));
  for (const name of ["images/mine.png", "start/notes.txt"]) writeFileSync(at(name), "mine");
  await expect(train(options)).rejects.toThrow(/notes.txt was not written by Stepscope/);
  expect(readFileSync(at("start/notes.txt"), "utf8")).toBe("mine");
  rmSync(at("start/notes.txt"));
  await train({ ...options, model: fixture("checkpoints/qwen3") });
  expect(readFileSync(at("images/mine.png"), "utf8")).toBe("mine");
  expect(readFileSync(at("start/config.json"), "utf8")).toContain('"qwen3"');
  appendFileSync(at("start/config.json"), "\n");
  await expect(train(options)).rejects.toThrow(/config.json has been changed/);
});

test("verl's config takes nested keys as it does dotted ones, and drops none", async () => {
  const written = async (set: Record<string, unknown>) =>
    parse(readFileSync((await train(optionsWith({ ...VERL, set }))).path, "utf8"));
  const set = { trainer: { nnodes: 2 }, hydra: { "run.dir": "x" }, "+data.more": 1 };
  expect(await written(set)).toMatchObject({
    trainer: { nnodes: 2, logger: ["console"] },
    hydra: { run: { dir: "x" }, searchpath: ["pkg://verl.trainer.config"] },
    data: { more: 1 },
  });
  await expect(written({ data: { seed: 1 } })).rejects.toThrow("--set cannot change data.seed");
  await expect(written({ trainer: 2 })).rejects.toThrow("give trainer both a value and keys");
});

test.each([
  ["<think>\n", true],
  ["<think></think>", false],
])(
  "both trainers tell the reward whether a template that ends in %j leaves the model thinking",
  async (end, thinking) => {
    const template = join(scratch(), "chat.jinja");
    writeFileSync(template, `{{ messages[0].content }}${end}`);
    const options = optionsWith({ ...VERL, template });
    await train(options);
    const file = await asyncBufferFromFile(join(options.out, "verl.parquet"));
    expect(await parquetReadObjects({ file })).toMatchObject([{ extra_info: { thinking } }]);
    expect(readLines(join(options.out, "examples.jsonl"))).toMatchObject([{ thinking }]);
  },
);

test("the command for verl keeps a folder's name as one word", async () => {
  const out = join(scratch(), "run $1; a");
  const notes: string[] = [];
  await train({ ...optionsWith(VERL), out }, { ...silent, note: (note) => notes.push(note) });
  expect(notes.at(-1)).toContain(`python '${out}/stepscope_reward.py' --config-path '${out}' --config-name`);
});
