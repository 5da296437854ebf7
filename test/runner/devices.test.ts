import { expect, test } from "vitest";
import { silent } from "../../src/progress.js";
import { provenBackend } from "../../src/runner/devices.js";
import { extractionProof, worstRowError } from "../../src/runner/proof.js";
import type { Backend } from "../../src/graph/network.js";
import { fixture } from "../support/files.js";
import { openModel } from "../support/parity.js";

test.each([
  [1e-6, 1e-6, "fused"],
  [3e-2, 1e-6, "plain"],
  [NaN, 1e-6, "plain"],
  ["failed (no kernel)", 1e-6, "plain"],
  [3e-2, 1e-3, undefined],
])("with fused at %s and plain at %s, WebGPU takes %s attention", async (fused, plain, expected) => {
  const attempt = async ({ attention }: Backend) => (attention === "fused" ? fused : plain);
  const proof = { ...extractionProof(await openModel(fixture("checkpoints/llama")), []), attempt };
  expect((await provenBackend("webgpu", "webgpu", proof, silent))?.attention).toBe(expected);
});

test.each([
  ["cuda", true, 4e-3, { attention: "fused", half: true }],
  ["cuda", true, 6e-3, { attention: "plain" }],
  ["cuda", false, 1e-6, { attention: "plain" }],
] as const)("%s, with fast %s and float16 at %s, takes %j", async (device, fast, error, expected) => {
  const attempt = async ({ half }: Backend) => (half ? error : 1e-6);
  const proof = { ...extractionProof(await openModel(fixture("checkpoints/llama")), [], fast), attempt };
  expect(await provenBackend(device, device, proof, silent)).toEqual({ device, ...expected });
});

test("the proof measures a backend against the CPU's fused kernel", async () => {
  const sequences = [3, 70].map((length) => ({
    ids: Array.from({ length }, (_, index) => (index * 37) % 400),
    images: [],
  }));
  const proof = extractionProof(await openModel(fixture("checkpoints/qwen2")), sequences);
  const error = await proof.attempt({ device: "cpu", attention: "plain" });
  expect(error).toBeGreaterThan(0);
  expect(error).toBeLessThan(1e-5);
});

test("one wrong row shows beside a huge right one, and so does NaN", () => {
  expect(worstRowError(Float32Array.of(1e6, 0, 3, 5), Float32Array.of(1e6, 0, 3, 4), 2)).toBeCloseTo(0.2);
  expect(worstRowError(Float32Array.of(NaN, 0, 3, 4), Float32Array.of(1, 0, 3, 4), 2)).toBeNaN();
});
