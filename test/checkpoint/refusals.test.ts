import { readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { copyCheckpoint, editJson, scratch } from "../support/files.js";
import { openModel } from "../support/parity.js";

async function expectRefusal(folder: string, message: RegExp) {
  const error = await openModel(folder).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
}

test.each([
  ["llama", { model_type: "mamba" }, /model_type "mamba"/],
  ["llama", { model_type: "constructor" }, /model_type "constructor"/],
  ["llama", { rope_scaling: { rope_type: "dynamic", factor: 2 } }, /rope_scaling.rope_type is "dynamic"/],
  ["llama", { rope_scaling: { type: "longrope" } }, /"longrope"/],
  ["llama", { rope_scaling: { rope_type: "llama3", factor: 8 } }, /needs low_freq_factor/],
  ["llama", { rope_scaling: { rope_type: "yarn", factor: 2, mscale: 0.7 } }, /mscale/],
  ["llama", { partial_rotary_factor: 0.5 }, /partial_rotary_factor/],
  ["llama", { hidden_act: "mish" }, /hidden_act is "mish"/],
  ["llama", { is_causal: false }, /is_causal/],
  ["llama", { quantization_config: { quant_method: "awq" } }, /quantization_config/],
  ["llama", { quantization: { bits: 4 } }, /quantised weights/],
  ["llama", { auto_map: { AutoModelForCausalLM: "custom.Model" } }, /its own model code/],
  ["mistral", { layer_types: ["full_attention"] }, /layer_types/],
  ["qwen3", { layer_types: ["linear_attention"] }, /linear_attention/],
  ["llama", { model_type: "internvl_chat" }, /whose name ends in "-HF"/],
  ["gemma3", { attn_logit_softcapping: 50 }, /attn_logit_softcapping/],
  ["qwen3_5-text", { attn_output_gate: false }, /attn_output_gate/],
  ["gpt2", { add_cross_attention: true }, /add_cross_attention/],
  ["llama", { attention_bias: true }, /lacks the tensor layers.0.self_attn.q_proj.bias/],
  ["llama3", { mlp_bias: false }, /mlp.\w+.bias, which its config.json does not account for/],
  ["llama", { head_dim: 1e9 }, /head_dim is 1000000000, beyond/],
  ["llama", { num_hidden_layers: 2 }, /has the tensor layers.2/],
  ["llama", { intermediate_size: 64 }, /has shape \[48, 32\], but config.json implies \[64, 32\]/],
])("%s with %j is refused by name", (name, changes, message) =>
  expectRefusal(copyCheckpoint(name, changes), message),
);

const POINTER = "version https://git-lfs.github.com/spec/v1\n";

function respell(path: string, pattern: RegExp, replace: (...found: string[]) => string) {
  writeFileSync(path, readFileSync(path, "latin1").replace(pattern, replace), "latin1");
}

const overlapping = (whole: string, start: string, end: string) =>
  `[0,${+end - +start}]`.padEnd(whole.length);

test.each<[RegExp, (weights: string) => void]>([
  [/is cut off/, (weights) => truncateSync(weights, 20_000)],
  [/is cut off/, (weights) => truncateSync(weights, 100)],
  [/is cut off/, (weights) => truncateSync(weights, 0)],
  [
    /is I8. Use a bf16/,
    (weights) => respell(weights, /"BF16"|"F\d\d"/, (type) => '"I8"'.padEnd(type.length)),
  ],
  [
    /not a valid safetensors file/,
    (weights) => respell(weights, /(?<=data_offsets":)\[(\d{4,}),(\d+)\]/, overlapping),
  ],
  [/only GGUF weights/, (weights) => renameSync(weights, join(weights, "../model.Q4_K_M.gguf"))],
  [
    /tokenizer.json is a Git LFS pointer/,
    (weights) => writeFileSync(join(weights, "../tokenizer.json"), POINTER),
  ],
  [/Git LFS pointer/, (weights) => writeFileSync(weights, POINTER)],
  [/not a valid safetensors file/, (weights) => writeFileSync(weights, "<html>Not found</html>")],
  [
    /pytorch_model.bin cannot be read/,
    (weights) => renameSync(weights, join(weights, "../pytorch_model.bin")),
  ],
])("bad weights are refused with %s", async (message, spoil) => {
  const folder = copyCheckpoint("llama");
  rmSync(join(folder, "expected.safetensors"));
  spoil(join(folder, "model.safetensors"));
  await expectRefusal(folder, message);
});

test("a missing shard is named, and an index cannot name a file outside its folder", async () => {
  const folder = copyCheckpoint("llama3");
  rmSync(join(folder, "model-00002-of-00004.safetensors"));
  await expectRefusal(folder, /has no model-00002-of-00004.safetensors/);
  editJson(join(folder, "model.safetensors.index.json"), {
    weight_map: { x: "../llama3/expected.safetensors" },
  });
  await expectRefusal(folder, /has no \.\.\/llama3/);
});

test("a GGUF file, or a folder of nothing else, is refused as that", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "model.gguf"), "GGUF");
  await expectRefusal(folder, /only GGUF weights/);
  await expectRefusal(join(folder, "model.gguf"), /only GGUF weights/);
});
