import { expect, test } from "vitest";
import { expectGreedyTokens } from "../support/generating.js";
import { fixture } from "../support/files.js";
import { CPU, errorAgainstTransformers, openModel } from "../support/parity.js";

test.each(["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"])(
  "%s gives transformers' token ids, states and greedy tokens, batched or not",
  async (id) => {
    const expected = fixture(`real/${id.split("/")[1]}.safetensors`);
    expect(await errorAgainstTransformers(await openModel(id), expected, CPU)).toBeLessThan(1e-4);
    for (const batchSize of [1, 2]) await expectGreedyTokens(expected, { model: id, batchSize });
  },
  600_000,
);
