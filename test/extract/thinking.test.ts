import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "tokenizers";
import { expect, test } from "vitest";
import { fixture, scratch, writeLines } from "../support/files.js";
import { generated } from "../support/generating.js";
import { extracted } from "../support/stores.js";

const model = fixture("checkpoints/qwen3");
const [OPEN, EMPTY] = ["<think>\n", "<think>\n\n</think>\n\n"];

function endingIn(ending: string) {
  const path = join(scratch(), "template.jinja");
  writeFileSync(path, `{{ messages[0].content }} A: {{ ${JSON.stringify(ending)} }}`);
  return path;
}

test.each([
  [OPEN, "Step 1: add.", EMPTY, /closed before it/],
  [OPEN, "<think>\nHm.\n</think>\n\nStep 1: add.", "", /template's own was left out/],
  [EMPTY, "<think>\nHm.\n</think>\n\nStep 1: add.", "", /template's own was left out/],
  [OPEN, "Hm.\n</think>\n\nStep 1: add.", OPEN, /^$/],
  [EMPTY, "Step 1: add.", EMPTY, /^$/],
])("a template that ends in %j, before %j, ends in %j", async (ending, response, fitted, note) => {
  const data = writeLines([{ question: "Sum?", response }]);
  const { traces, rows, manifest } = await extracted({
    model,
    data,
    template: endingIn(ending),
    sites: ["markers"],
  });
  const tokenizer = Tokenizer.fromFile(join(model, "tokenizer.json"));
  expect(await tokenizer.decode(traces[0].ids!, false)).toBe(`Sum? A: ${fitted}${response}`);
  expect(rows[0].token_end).toBeGreaterThan(response.indexOf("Step"));
  expect(rows[0].token_start).toBeLessThanOrEqual(response.indexOf("Step"));
  expect(manifest.notes.join()).toMatch(note);
});

test("an answer that was cut off while thinking is read within <think>, by any template", async () => {
  const template = endingIn(OPEN);
  const data = writeLines([{ question: "Sum?" }]);
  const { path } = await generated({ model, data, template, prefix: "Step 1:", maxTokens: 3 });
  for (const reader of [template, endingIn(`Now. ${OPEN}`)]) {
    const { traces } = await extracted({ model, data: path, template: reader, sites: ["markers"] });
    expect(traces[0].prompt).toMatch(/<think>\n$/);
  }
});
