import { expect, test } from "vitest";
import { errorOfSharedPrompts } from "../support/shared-prompts.js";

test.each([
  "checkpoints/llama",
  "checkpoints/gemma3",
  "checkpoints/gpt2",
  "checkpoints/qwen3_5-text",
  "vision/qwen3_vl",
])("prompts that begin alike give the logits that each does alone: %s", async (name) => {
  expect(await errorOfSharedPrompts(name, "cpu")).toBeLessThan(1e-5);
});
