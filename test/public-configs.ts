// Checks the papers' real configs and weight index, which come without their weights.
// Usage: npx tsx test/public-configs.ts FOLDER, where FOLDER/model-configs has a folder for each model.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { architectureOf } from "../src/architectures/families.js";
import { readConfig } from "../src/checkpoint/config.js";
import { readAdapterConfig } from "../src/checkpoint/adapter-config.js";
import { openSource } from "../src/checkpoint/source.js";
import { openTemplate } from "../src/checkpoint/template.js";
import { canonicalName } from "../src/checkpoint/tensors.js";
import { Network } from "../src/graph/network.js";
import { silent } from "../src/progress.js";

const open = (name: string) => openSource(join(process.argv[2], "model-configs", name), silent);

/** The shape of every tensor that a config calls for. */
async function shapesOf(name: string) {
  const source = await open(name);
  const architecture = architectureOf(await readConfig(source), name);
  const { vocabulary, hidden, blocks, vision, tiedHead } = architecture;
  const shapes = new Map([["embed_tokens.weight", [vocabulary, hidden]]]);
  if (!tiedHead) shapes.set("lm_head.weight", [vocabulary, hidden]);
  const net = new Network({ device: "cpu", attention: "plain" }, (tensor, shape) => {
    shapes.set(tensor, shape);
    return { stored: { type: "float32", shape, path: ".", offset: 0, length: 0 } };
  });
  for (let index = 0; index < blocks; index++) architecture.block(net, "x", index);
  architecture.finalNorm(net, "x");
  vision?.encode(net, "x");
  const parameters = [...shapes.values()].reduce((sum, shape) => sum + shape.reduce((a, b) => a * b), 0);
  console.log(`${name}: ${shapes.size} tensors, ${parameters} parameters`);
  return { source, vision, shapes, parameters };
}

const { source, vision, shapes, parameters } = await shapesOf("Qwen3-VL-8B-Instruct");
const read = (file: string) => JSON.parse(readFileSync(join(source.name, file), "utf8"));
const index = read("model.safetensors.index.json");
assert.deepEqual([...shapes.keys()].sort(), Object.keys(index.weight_map).map(canonicalName).sort());
// The index has no shapes, but its size in bf16 is their sum.
assert.equal(2 * parameters, index.metadata.total_size);
assert.deepEqual(
  vision!.processor.parse(read("preprocessor_config.json")).layout({ height: 480, width: 640 }).grid,
  { height: 15, width: 20 },
);
const template = await openTemplate(
  { sources: [source], vocabulary: source, multimodal: true },
  undefined,
  silent,
);
assert.equal(
  template.render([{ image: "" }, "Why?"]),
  "<|im_start|>user\n<|vision_start|><|image_pad|><|vision_end|>Why?<|im_end|>\n<|im_start|>assistant\n",
);

for (const name of ["Qwen3.5-9B", "Qwen2.5-7B-Instruct", "SmolVLM-256M-Instruct"]) await shapesOf(name);
assert.equal((await readAdapterConfig(await open("llamafactory-lora"))).lora_alpha, 16);
