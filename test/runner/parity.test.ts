import { describe, expect, test } from "vitest";
import { copyCheckpoint, fixture } from "../support/files.js";
import {
  CPU,
  errorAgainstTransformers,
  VISION_CHECKPOINTS,
  openModel,
  SMALL_CHECKPOINTS,
} from "../support/parity.js";

const FOLDERS = [
  ...SMALL_CHECKPOINTS.map((name) => `checkpoints/${name}`),
  ...VISION_CHECKPOINTS.map((name) => `vision/${name}`),
];

describe.each(FOLDERS)("%s", (name) => {
  test.each(["fused", "plain"] as const)(
    "gives transformers' token ids and states with %s attention",
    async (attention) => {
      const model = await openModel(fixture(name));
      const error = await errorAgainstTransformers(model, fixture(`${name}/expected.safetensors`), {
        device: "cpu",
        attention,
      });
      expect(error).toBeLessThan(1e-4);
    },
  );

  test("gives them a block at a time", async () => {
    const expected = fixture(`${name}/expected.safetensors`);
    expect(await errorAgainstTransformers(await openModel(fixture(name)), expected, CPU, true)).toBeLessThan(
      1e-4,
    );
  });
});

test.each([
  ["llama", { rms_norm_eps: 1e-6 }],
  ["llama3", { rope_scaling: null }],
  ["mistral", { sliding_window: 18 }],
  ["qwen2", { use_sliding_window: false }],
  ["gemma3", { rope_local_base_freq: 5000 }],
  ["gemma3", { query_pre_attn_scalar: 16 }],
  ["gpt2", { activation_function: "gelu" }],
])("the comparison notices when %s is run with %j", async (name, changes) => {
  const model = await openModel(copyCheckpoint(name, changes));
  const expected = fixture(`checkpoints/${name}/expected.safetensors`);
  expect(await errorAgainstTransformers(model, expected, CPU)).toBeGreaterThan(1e-4);
});

test.each(VISION_CHECKPOINTS)("the comparison notices when %s resizes with another filter", async (name) => {
  const model = await openModel(fixture(`vision/${name}`), { processor: { resample: 2 } });
  expect(
    await errorAgainstTransformers(model, fixture(`vision/${name}/expected.safetensors`), CPU),
  ).toBeGreaterThan(1e-4);
});
