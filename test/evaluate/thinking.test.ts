import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate } from "../../src/index.js";
import { scratch, writeLines } from "../support/files.js";

test("thinking that the template opened and the model never closed holds no answer", async () => {
  const record = (prompt: string, response: string) => ({
    question: "Halve 12.",
    answer: "6",
    response,
    generation: { key: "k", user: "Halve 12.", prompt, ids: [1], calls: [] },
  });
  const data = writeLines([
    record("assistant\n<think>\n", "Perhaps the answer is 6"),
    record("assistant\n<think>\n", "Perhaps 5.</think>The answer is 6"),
    record("assistant\n", "Perhaps the answer is 6"),
  ]);
  const { scores } = await evaluate({ data: [data], out: join(scratch(), "scores") });
  expect(scores.map(({ correct }) => correct)).toEqual([false, true, true]);
});
