import { expect, test } from "vitest";
import { silent } from "../../src/progress.js";
import { chooseBackend } from "../../src/runner/devices.js";
import { extractionProof } from "../../src/runner/proof.js";
import { expectGreedyTokens } from "../support/generating.js";
import { fixture } from "../support/files.js";
import { errorAgainstTransformers, openModel, readExpected, SMALL_CHECKPOINTS } from "../support/parity.js";

test.each(SMALL_CHECKPOINTS)("%s gives transformers' states through WebGPU", async (name) => {
  const model = await openModel(fixture(`checkpoints/${name}`));
  const expected = fixture(`checkpoints/${name}/expected.safetensors`);
  const sequences = readExpected(expected).map(({ ids }) => ids);
  const backend = await chooseBackend("webgpu", extractionProof(model, sequences), silent);
  expect(backend.device).toBe("webgpu");
  expect(await errorAgainstTransformers(model, expected, backend)).toBeLessThan(1e-4);
});

test.each(["qwen2", "gpt2"])("%s gives transformers' greedy tokens through WebGPU", (name) => {
  const model = fixture(`checkpoints/${name}`);
  return expectGreedyTokens(`${model}/expected.safetensors`, { model, device: "webgpu" });
});
