import { expect, test, vi } from "vitest";
import { Decoder } from "../../src/runner/decoder.js";
import { HostCache } from "../../src/runner/host-cache.js";
import { fixture } from "../support/files.js";
import { openModel } from "../support/parity.js";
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

test("only the part of a prompt that differs from the last one is read", async () => {
  const appended = vi.spyOn(HostCache.prototype, "append");
  const decoder = await Decoder.open(await openModel(fixture("checkpoints/llama")), "cpu");
  for (const ids of [
    [4, 5, 6, 7],
    [4, 5, 6, 8, 9],
    [4, 5, 6, 8, 9],
    [5, 6],
  ])
    await decoder.admit({ ids, images: [] }, 4);
  await decoder.release();
  expect(appended.mock.calls.map(([, length]) => length)).toEqual([4, 2, 1, 2]);
  appended.mockRestore();
});
