import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { encodeSafetensors } from "../../src/formats/safetensors.js";
import { InputError } from "../../src/index.js";
import { copyCheckpoint, copyFixture, editJson, fixture } from "../support/files.js";
import { expectGreedyTokens } from "../support/generating.js";
import { CPU, errorAgainstTransformers, openModel, WITH_PICTURES } from "../support/parity.js";
import { extracted } from "../support/stores.js";

const baseOf = (adapter: string) =>
  JSON.parse(readFileSync(join(adapter, "adapter_config.json"), "utf8")).base_model_name_or_path;

function copyAdapter(name: string, changes = {}) {
  const folder = copyFixture(`adapters/${name}`);
  editJson(join(folder, "adapter_config.json"), changes);
  return folder;
}

describe.each(readdirSync(fixture("adapters")))("%s", (name) => {
  const adapter = fixture(`adapters/${name}`);
  const expected = `${adapter}/expected.safetensors`;

  test("gives PEFT's states, which are not the base's", async () => {
    expect(
      await errorAgainstTransformers(await openModel(baseOf(adapter), { adapter }), expected, CPU),
    ).toBeLessThan(1e-4);
    expect(await errorAgainstTransformers(await openModel(baseOf(adapter)), expected, CPU)).toBeGreaterThan(
      1e-2,
    );
  });

  test("finds its base, and gives PEFT's greedy tokens", () =>
    expectGreedyTokens(expected, {
      model: adapter,
      ...(baseOf(adapter).includes("vision") && { data: WITH_PICTURES }),
    }));
});

test.each([
  [{ peft_type: "IA3" }, /peft_type is "IA3"/],
  [{ init_lora_weights: "pissa" }, /init_lora_weights is "pissa"/],
  [{ lora_alpha: 0 }, /lora_alpha is 0: the adapter would change nothing/],
  [{ lora_bias: true }, /lora_bias/],
  [{ trainable_token_indices: [3] }, /trainable_token_indices/],
  [{ layer_replication: [[0, 2]] }, /layer_replication/],
  [{ a_later_variant: { on: 1 } }, /a_later_variant/],
  [{ use_dora: true }, /has no lora_magnitude_vector/],
  [{ r: 8 }, /the rank 8, but its lora_A has shape \[4, /],
  [{ alpha_pattern: { "decoder.q_proj": 2 } }, /matches none of its modules/],
  [{ base_model_name_or_path: "/no/such/folder" }, /base of the adapter .* Give --model BASE --adapter/],
  [{ base_model_name_or_path: fixture("checkpoints/gpt2") }, /would be left unused/],
  [
    { base_model_name_or_path: fixture("checkpoints/llama") },
    /does not fit layers.0.self_attn.q_proj.weight/,
  ],
])("an adapter with %j is refused", async (changes, message) => {
  const error = await openModel(copyAdapter("lora", changes)).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

function withTensors(shapes: Record<string, number[]>) {
  const folder = copyAdapter("lora");
  const tensors = Object.entries(shapes).map(([name, shape]) => ({
    name: `base_model.model.${name}`,
    shape,
    data: Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, index) => Math.floor(index / 32)),
  }));
  writeFileSync(join(folder, "adapter_model.safetensors"), encodeSafetensors(tensors, {}));
  return folder;
}

test.each([
  [{}, /has no tensors/],
  [{ "model.layers.0.mlp.up_proj.lora_A.weight": [4, 32] }, /lacks lora_A or lora_B/],
  [{ "model.layers.0.mlp.up_proj.lora_E": [4, 1] }, /lora_E, which .* would be left unused/],
  [
    {
      "model.layers.7.mlp.up_proj.lora_A.weight": [4, 32],
      "model.layers.7.mlp.up_proj.lora_B.weight": [48, 4],
    },
    /layers.7.* would be left unused/,
  ],
  [{ "model.norm.weight": [31] }, /The adapter .*: norm.weight has shape \[31\]/],
])("an adapter with the tensors %j is refused", (shapes, message) =>
  expect(openModel(withTensors(shapes))).rejects.toThrow(message),
);

test("an adapter brings the rows of the tokens that were added for it", async () => {
  const { architecture, weights } = await openModel(withTensors({ "model.embed_tokens.weight": [402, 32] }));
  expect([...architecture.embed(weights, [401], [])]).toEqual(Array(32).fill(401));
});

test("the template that a trainer saved beside an adapter is used, and its step is recorded", async () => {
  const model = copyAdapter("lora");
  writeFileSync(join(model, "chat_template.jinja"), "Trained: {{ messages[0].content }}\n");
  writeFileSync(
    join(model, "trainer_state.json"),
    '{"best_global_step": 20, "global_step": 40, "log_history": [{"loss": NaN}]}',
  );
  const { traces, manifest } = await extracted({ model });
  expect(traces[2].prompt).toBe("Trained: Halve 8.");
  expect(manifest).toMatchObject({ training_step: 40, extraction: { adapter: model } });
});

test("an adapter that lies beside whole weights is applied to them", async () => {
  const folder = copyCheckpoint("qwen3");
  cpSync(copyAdapter("lora", { base_model_name_or_path: "/moved" }), folder, { recursive: true });
  expect(
    await errorAgainstTransformers(await openModel(folder), join(folder, "expected.safetensors"), CPU),
  ).toBeLessThan(1e-4);
});

test("a store is not resumed under another scale of the same tensors", async () => {
  const { path: out } = await extracted({ model: copyAdapter("lora") });
  await expect(extracted({ model: copyAdapter("lora", { lora_alpha: 7 }), out })).rejects.toThrow(
    /made with other weights/,
  );
});

test("weights beside an unnamed lora_adapter folder are not taken for the tuned model", async () => {
  const model = copyCheckpoint("llama");
  mkdirSync(join(model, "lora_adapter"));
  await expect(openModel(model)).rejects.toThrow(/Add --adapter .*lora_adapter/);
});
