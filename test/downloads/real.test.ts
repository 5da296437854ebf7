import { expect, test } from "vitest";
import { expectGreedyTokens } from "../support/generating.js";
import { fixture, readLines, writeLines } from "../support/files.js";
import { CPU, errorAgainstTransformers, openModel, WITH_PICTURES } from "../support/parity.js";

test.each(["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"])(
  "%s gives transformers' token ids, states and greedy tokens, batched or not",
  async (id) => {
    const expected = fixture(`real/${id.split("/")[1]}.safetensors`);
    expect(await errorAgainstTransformers(await openModel(id), expected, CPU)).toBeLessThan(1e-4);
    for (const batchSize of [1, 2]) await expectGreedyTokens(expected, { model: id, batchSize });
  },
  600_000,
);

test("SmolVLM gives transformers' token ids, states and greedy tokens from an image file", async () => {
  const [model, processor] = ["smolvlm-256m-instruct", { size: { longest_edge: 1024 } }];
  const expected = fixture("real/SmolVLM-256M-Instruct.safetensors");
  expect(await errorAgainstTransformers(await openModel(model, { processor }), expected, CPU)).toBeLessThan(
    1e-4,
  );
  const data = writeLines(readLines(WITH_PICTURES).slice(0, 2));
  await expectGreedyTokens(expected, { model, processor, data, imageRoot: fixture("pictures") });
}, 600_000);
