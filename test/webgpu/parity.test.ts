import { expect, test } from "vitest";
import { silent } from "../../src/progress.js";
import { chooseBackend } from "../../src/runner/devices.js";
import { extractionProof } from "../../src/runner/proof.js";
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
