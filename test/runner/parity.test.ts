import { describe, expect, test } from "vitest";
import { copyCheckpoint, fixture } from "../support/files.js";
import {
  CPU,
  errorAgainstTransformers,
  expectSameIds,
  openModel,
  SMALL_CHECKPOINTS,
} from "../support/parity.js";

describe.each(SMALL_CHECKPOINTS)("%s", (name) => {
  const folder = fixture(`checkpoints/${name}`);
  const expected = `${folder}/expected.safetensors`;

  test("gives transformers' token ids", () => expectSameIds(folder, expected));

  test.each(["fused", "plain"] as const)(
    "gives transformers' states with %s attention",
    async (attention) => {
      const error = await errorAgainstTransformers(await openModel(folder), expected, {
        device: "cpu",
        attention,
      });
      expect(error).toBeLessThan(1e-4);
    },
  );
});

test.each([
  ["llama", { rms_norm_eps: 1e-6 }],
  ["llama3", { rope_scaling: null }],
  ["mistral", { sliding_window: 18 }],
  ["qwen2", { use_sliding_window: false }],
  ["gpt2", { activation_function: "gelu" }],
])("the comparison notices when %s is run with %j", async (name, changes) => {
  const model = await openModel(copyCheckpoint(name, changes));
  const expected = fixture(`checkpoints/${name}/expected.safetensors`);
  expect(await errorAgainstTransformers(model, expected, CPU)).toBeGreaterThan(1e-4);
});
