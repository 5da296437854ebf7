import { expect, test } from "vitest";
import { fixture } from "../support/files.js";
import { CPU, errorAgainstTransformers, expectSameIds, openModel } from "../support/parity.js";

test.each(["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"])(
  "%s gives transformers' token ids and states",
  async (id) => {
    const expected = fixture(`real/${id.split("/")[1]}.safetensors`);
    await expectSameIds(id, expected);
    expect(await errorAgainstTransformers(await openModel(id), expected, CPU)).toBeLessThan(1e-4);
  },
  600_000,
);
