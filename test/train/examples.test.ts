import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readEndTokens } from "../../src/checkpoint/end-tokens.js";
import { extract } from "../../src/extract/extract.js";
import { generate } from "../../src/solve/generate.js";
import { copyCheckpoint, editJson, fixture, readLines, scratch, writeLines } from "../support/files.js";
import { WITH_PICTURES } from "../support/parity.js";
import { plan, RECORD } from "./plan.js";

const checkpoint = (name: string) => fixture(`checkpoints/${name}`);
const chat = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Which is 4?" },
  { role: "assistant", content: RECORD.response },
];

function textFile(name: string, text: string) {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

test.each([
  { model: checkpoint("qwen2") },
  { model: checkpoint("llama3") },
  { model: checkpoint("gemma3") },
  { model: checkpoint("gpt2"), template: checkpoint("qwen2") },
  { model: fixture("vision/qwen3_vl"), data: WITH_PICTURES },
])("$model is trained on the ids that generate gives it and extract reads", async (given) => {
  const records = [{ messages: chat }, { messages: chat.slice(1), options: ["3", "4"] }];
  const options = { data: writeLines(records), device: "cpu" as const, ...given };
  const { examples, endToken, opening } = await plan(options);
  const prompt = textFile("prompt.txt", opening);
  const { path } = await generate({ ...options, prompt, maxTokens: 1, out: join(scratch(), "traces.jsonl") });
  expect(examples.map(({ promptIds }) => promptIds)).toEqual(
    readLines(path).map(({ generation }) => generation.ids.slice(0, generation.prompt_tokens)),
  );
  const store = await extract({ ...options, layers: [0], sites: ["markers"], out: join(scratch(), "store") });
  expect(examples.map(({ promptIds, responseIds }) => [...promptIds, ...responseIds])).toEqual(
    readLines(join(store.path, "traces.jsonl")).map(({ ids }) => [...ids, endToken]),
  );
});

test("a token that would span prompt and response is split, so that the prompt stays generate's", async () => {
  const template = textFile("open.jinja", "{{ messages[0].content }} St");
  const data = writeLines([{ ...RECORD, response: "ep 1: Halve it." }]);
  const { examples, notes, checkpoint } = await plan({ template, data });
  const [{ promptIds, responseIds }] = examples;
  expect(await checkpoint.tokenizer.decode([promptIds, responseIds])).toEqual([
    "Halve 8. St",
    "ep 1: Halve it.</s>",
  ]);
  expect(notes).toEqual([expect.stringContaining("takes the prompt as generate gives it")]);
});

test("a model whose template opens its thinking is taught to close it", async () => {
  const template = textFile("think.jinja", "{{ messages[0].content }}\n<think>\n{{ '' }}");
  const { examples, checkpoint } = await plan({ template });
  expect(await checkpoint.tokenizer.decode([examples[0].promptIds, examples[0].responseIds])).toEqual([
    "Halve 8.\n<think>\n",
    `\n</think>\n\n${RECORD.response}</s>`,
  ]);
});

test("the end of turn ends a response only if these weights know it, and generate stops at what was taught", async () => {
  const endOf = async (options: object) => {
    const { endToken, checkpoint } = await plan(options);
    expect(await readEndTokens(checkpoint)).toContain(endToken);
    return (await checkpoint.tokenizer.decode([[endToken]]))[0];
  };
  const tuned = copyCheckpoint("qwen2");
  const { added_tokens: added } = JSON.parse(readFileSync(join(tuned, "tokenizer.json"), "utf8"));
  const { id } = added.find(({ content }: { content: string }) => content === "<|im_end|>");
  writeFileSync(join(tuned, "generation_config.json"), JSON.stringify({ eos_token_id: [1, id] }));
  expect(await endOf({ model: tuned })).toBe("<|im_end|>");

  editJson(join(tuned, "tokenizer_config.json"), { eos_token: "<|im_end|>" });
  expect(await endOf({})).toBe("</s>");
  expect(await endOf({ template: tuned })).toBe("</s>");
  expect(await endOf({ model: checkpoint("gpt2") })).toBe("</s>");
});

test("no example is cut, and each one that is left out has its reason", async () => {
  const [{ promptIds, responseIds }] = (await plan()).examples;
  const maxLength = promptIds.length + responseIds.length;
  const data = writeLines([
    { ...RECORD, id: "fits" },
    { ...RECORD, id: "long", response: `${RECORD.response} x` },
    { ...RECORD, id: "empty", response: " " },
    { ...RECORD, id: "cut", truncated: true },
    { ...RECORD, id: "ended", response: "4</s>5" },
    { ...RECORD, id: "unseen", images: [fixture("pictures/wide.png")] },
    { ...RECORD, id: "held", question: "Halve  6.\n" },
  ]);
  const heldOut = [textFile("test.csv", "problem,answer\r\nHalve 6.,3\r\n")];
  const { examples, skipped } = await plan({ data, maxLength, heldOut });
  expect(examples).toMatchObject([{ promptIds, responseIds }]);
  expect(Object.fromEntries(skipped.map(({ trace, reason }) => [trace, reason]))).toEqual({
    long: `longer than ${maxLength} tokens (--max-length)`,
    empty: "no response",
    cut: "the token limit cut its response off",
    ended: "the response holds an end token or an image token",
    unseen: "the problem has images, and the checkpoint reads only text",
    held: "the problem is among those held out",
  });
  await expect(plan({ data, heldOut: [data] })).rejects.toThrow(/nothing to train on.*among those held out/);
});

test("a held-out file is read as the data is, and matched on its words or else its images", async () => {
  const seeing = { model: fixture("vision/qwen3_vl"), imageRoot: fixture("pictures") };
  const problems = [
    { id: "words", stem: "Find $x$.", images: ["wide.png"] },
    { id: "picture", stem: "<image>", images: ["wide.png"] },
    { id: "other", stem: "<image>", images: ["tall.png"] },
  ];
  const data = writeLines(problems.map((problem) => ({ ...problem, said: RECORD.response })));
  const options = { ...seeing, data, fields: { question: "stem", response: "said" } };
  const held = writeLines([{ stem: "find x .", images: ["lost.png"] }, problems[1]]);
  const { examples } = await plan({ ...options, heldOut: [held] });
  expect(examples.map(({ trace }) => trace.trace)).toEqual(["other"]);
  await expect(plan({ ...options, heldOut: [{ data: held, fields: { question: "stem" } }] })).rejects.toThrow(
    /held-out problem picture has no words, and .*wide.png is missing/,
  );
});
