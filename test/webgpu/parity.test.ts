import { expect, test } from "vitest";
import { silent } from "../../src/progress.js";
import { chooseBackend } from "../../src/runner/devices.js";
import { extractionProof } from "../../src/runner/proof.js";
import { expectGreedyTokens } from "../support/generating.js";
import { fixture } from "../support/files.js";
import {
  errorAgainstTransformers,
  openModel,
  readSequences,
  SMALL_CHECKPOINTS,
  VISION_CHECKPOINTS,
  WITH_PICTURES,
} from "../support/parity.js";
import { errorOfSharedPrompts } from "../support/shared-prompts.js";

test.each([
  ...SMALL_CHECKPOINTS.map((name) => `checkpoints/${name}`),
  ...VISION_CHECKPOINTS.map((name) => `vision/${name}`),
  "adapters/dora",
])("%s gives transformers' states through WebGPU", async (name) => {
  const model = await openModel(fixture(name));
  const expected = fixture(`${name}/expected.safetensors`);
  const sequences = (await readSequences(model, expected)).map(({ sequence }) => sequence);
  const backend = await chooseBackend("webgpu", extractionProof(model, sequences), silent);
  expect(backend.device).toBe("webgpu");
  expect(await errorAgainstTransformers(model, expected, backend)).toBeLessThan(1e-4);
});

test.each(SMALL_CHECKPOINTS)("%s gives transformers' greedy tokens through WebGPU", (name) => {
  const model = fixture(`checkpoints/${name}`);
  return expectGreedyTokens(`${model}/expected.safetensors`, { model, device: "webgpu" });
});

test.each(VISION_CHECKPOINTS)("%s gives transformers' greedy tokens on images through WebGPU", (name) => {
  const model = fixture(`vision/${name}`);
  return expectGreedyTokens(`${model}/expected.safetensors`, {
    model,
    data: WITH_PICTURES,
    device: "webgpu",
  });
});

test("prompts that begin alike give the logits that each does alone", async () => {
  expect(await errorOfSharedPrompts("checkpoints/llama", "webgpu")).toBeLessThan(1e-4);
});
