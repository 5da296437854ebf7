import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import proto from "onnx-proto";
import { afterEach, expect, test, vi } from "vitest";
import { loadRuntime } from "../../src/graph/runtime.js";
import { Decoder } from "../../src/runner/decoder.js";
import { worstRowError } from "../../src/runner/proof.js";
import { fixture, scratch } from "../support/files.js";
import { generated } from "../support/generating.js";
import {
  errorAgainstTransformers,
  openModel,
  SMALL_CHECKPOINTS,
  VISION_CHECKPOINTS,
} from "../support/parity.js";

afterEach(() => vi.restoreAllMocks());

/** Has each WebGPU session profile itself, and returns the function that lists the nodes that ran. */
async function profile(providerOptions = () => ({})) {
  const { InferenceSession } = await loadRuntime();
  const folder = scratch();
  const create = InferenceSession.create.bind(InferenceSession);
  let count = 0;
  vi.spyOn(InferenceSession, "create").mockImplementation(async (model, options) => {
    const [provider] = options.executionProviders;
    // The proof's reference.
    if (provider === "cpu") return create(model, options);
    const more = providerOptions(model);
    const executionProviders = [{ name: provider, ...(more.forceCpuNodeNames?.length > 0 && more) }];
    const profileFilePrefix = join(folder, String(count++));
    const session = await create(model, {
      ...options,
      executionProviders,
      enableProfiling: true,
      profileFilePrefix,
    });
    const release = session.release.bind(session);
    session.release = () => (session.endProfiling(), release());
    return session;
  });
  return () =>
    readdirSync(folder)
      .flatMap((file) => JSON.parse(readFileSync(join(folder, file), "utf8")))
      .filter(({ cat }) => cat === "Node")
      .map(({ args }) => args);
}

/** Nodes that make floats on the CPU. Integer arithmetic on shapes belongs there. */
function onHost(nodes) {
  const heavy = nodes.filter(
    ({ provider, output_type_shape }) =>
      provider !== "WebGpuExecutionProvider" && /float/.test(JSON.stringify(output_type_shape)),
  );
  return [...new Set(heavy.map(({ op_name }) => op_name))];
}

const FAMILIES = [
  ...SMALL_CHECKPOINTS.filter((name) => !/^llama.|multimodal/.test(name)).map(
    (name) => `checkpoints/${name}`,
  ),
  ...VISION_CHECKPOINTS.filter((name) => !name.endsWith("-large")).map((name) => `vision/${name}`),
];

test.each(FAMILIES)("%s extracts and decodes with no float node on the CPU", async (name) => {
  const nodes = await profile();
  const model = await openModel(fixture(name));
  await errorAgainstTransformers(model, fixture(`${name}/expected.safetensors`), {
    device: "webgpu",
    attention: "plain",
  });
  await generated({ model: fixture(name), device: "webgpu", maxTokens: 2 });
  expect(nodes().map(({ op_name }) => op_name)).toContain("MatMul");
  expect(onHost(nodes())).toEqual([]);
});

test("the profile does show a node that is forced onto the CPU", async () => {
  const nodes = await profile((model) => ({
    forceCpuNodeNames: proto.onnx.ModelProto.decode(model)
      .graph.node.filter(({ opType }) => opType === "Softmax")
      .map(({ name }) => name),
  }));
  await generated({ device: "webgpu", maxTokens: 2 });
  expect(onHost(nodes())).toEqual(["Softmax"]);
});

test.each(["mistral", "qwen3_5-text"])("%s's cache stays on the device as rows come and go", async (name) => {
  const model = await openModel(fixture(`checkpoints/${name}`));
  const prompt = (length) => ({
    ids: Array.from({ length }, (_, index) => (index * 37 + length) % 400),
    images: [],
  });
  async function logitsOn(device) {
    const decoder = await Decoder.open(model, device);
    const logits = [];
    for (const length of [30, 300, 5]) logits.push(await decoder.admit(prompt(length), 3));
    for (let step = 0; step < 3; step++) logits.push(...(await decoder.step([1, 2, 3])));
    decoder.remove(1);
    logits.push(...(await decoder.step([4, 5])));
    decoder.remove(0);
    logits.push(await decoder.admit(prompt(9), 3), ...(await decoder.step([6, 7])));
    await decoder.release();
    return logits;
  }
  const expected = await logitsOn("cpu");

  const { InferenceSession } = await loadRuntime();
  const { run } = InferenceSession.prototype;
  const fetched = new Set();
  vi.spyOn(InferenceSession.prototype, "run").mockImplementation(async function (feeds) {
    const outputs = await run.call(this, feeds);
    for (const [output, { location }] of Object.entries(outputs)) if (location === "cpu") fetched.add(output);
    return outputs;
  });
  const actual = await logitsOn("webgpu");
  expect([...fetched]).toEqual(["logits"]);
  for (const [index, logits] of actual.entries())
    expect(worstRowError(logits, expected[index], logits.length)).toBeLessThan(1e-4);
});
