import { expect, test } from "vitest";
import { timesWeight } from "../../src/graph/layers.js";
import { Network } from "../../src/graph/network.js";
import { readLayer } from "../../src/index.js";
import { floatsOf, loadGraph } from "../../src/runner/engine.js";
import { worstRowError } from "../../src/runner/proof.js";
import { fixture } from "../support/files.js";
import { errorAgainstTransformers, openModel } from "../support/parity.js";
import { extracted } from "../support/stores.js";

const HALF = { device: "webgpu", attention: "plain", half: true } as const;

test("a float16 product takes tokens far beyond float16's range, either way, and a token of zeros", async () => {
  const net = new Network(HALF, () => expect.unreachable());
  net.output("y", timesWeight(net, net.input("x", "float32", [1, 3, 2]), net.input("w", "float32", [2, 2])));
  const graph = await loadGraph(net, "webgpu");
  const { y } = await graph.run({
    x: { data: Float32Array.of(3e6, 1e6, 3e-9, 1e-9, 0, 0), dims: [1, 3, 2] },
    w: { data: Float32Array.of(1, 2, 3, 4), dims: [2, 2] },
  });
  await graph.release();
  expect(worstRowError(floatsOf(y), Float32Array.of(5e6, 13e6, 5e-9, 13e-9, 0, 0), 2)).toBeLessThan(1e-3);
});

test("WebGPU sums in float16, which is too coarse, so the proof has fast use float32", async () => {
  const model = fixture("checkpoints/llama");
  const error = await errorAgainstTransformers(await openModel(model), `${model}/expected.safetensors`, HALF);
  expect(error).toBeGreaterThan(5e-3);
  expect(error).toBeLessThan(5e-2);

  const [exact, fast] = [await extracted(), await extracted({ device: "webgpu", precision: "fast" })];
  expect(fast.devices).toEqual(["webgpu"]);
  expect(worstRowError(readLayer(fast, 3).data, readLayer(exact, 3).data, 32)).toBeLessThan(1e-4);
});

test("a block at a time, WebGPU gives the CPU's states", async () => {
  const [whole, streamed] = [await extracted(), await extracted({ device: "webgpu", memory: 1e-6 })];
  expect(worstRowError(readLayer(streamed, 2).data, readLayer(whole, 2).data, 32)).toBeLessThan(1e-4);
});
