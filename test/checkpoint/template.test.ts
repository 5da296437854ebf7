import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openCheckpoint } from "../../src/checkpoint/checkpoint.js";
import { silent } from "../../src/progress.js";
import { fixture, scratch } from "../support/files.js";

async function borrow(template: string) {
  return (await openCheckpoint({ model: fixture("checkpoints/gpt2"), template }, silent)).template;
}

function templateFile(text: string) {
  const path = join(scratch(), "chat.jinja");
  writeFileSync(path, text);
  return path;
}

test("a checkpoint without a template can borrow another's", async () => {
  expect((await borrow(fixture("checkpoints/qwen2"))).render("Q", "S")).toBe(
    "<|im_start|>system\nS<|im_end|>\n<|im_start|>user\nQ<|im_end|>\n<|im_start|>assistant\n",
  );
  await expect(borrow(fixture("checkpoints/gpt2"))).rejects.toThrow(/no chat template to lend/);
});

test("a template saved on Windows renders as a clean one does", async () => {
  const path = templateFile("\uFEFF{{ bos_token }}Q:\r\n{{ messages[0].content }}\r\nA:\r\n");
  expect((await borrow(path)).render("why")).toBe("<s>Q:\nwhy\nA:");
});

test("the date in a prompt does not change from day to day", async () => {
  const path = templateFile(
    "{% if strftime_now is defined %}{{ strftime_now('%d %b %Y') }}{% endif %} {{ messages[0].content }}",
  );
  expect((await borrow(path)).render("why")).toBe("26 Jul 2024 why");
});

test("a template that leaves out the question is refused", async () => {
  await expect(borrow(templateFile("Question: {question}"))).rejects.toThrow(/leaves the user's message out/);
});
