import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generate } from "../../src/index.js";
import { silent } from "../../src/progress.js";
import { missingAnswers } from "../../src/solve/generate.js";
import { generateOptionsSchema } from "../../src/solve/options.js";
import { fixture, scratch, writeLines } from "../support/files.js";

/** Five problems, of which one is too long for the model, with two samples each. */
const options = () => ({
  model: fixture("checkpoints/qwen3"),
  data: writeLines(
    ["One?", "Two?", "long ".repeat(40_000), "Four?", "Five?"].map((question) => ({ question })),
  ),
  samples: 2,
  temperature: 0.7,
  maxTokens: 8,
  device: "cpu" as const,
});

async function unsharded(settings) {
  const { path, skipped } = await generate({ ...settings, out: join(scratch(), "out.jsonl") });
  expect(skipped).toHaveLength(2);
  return readFileSync(path, "utf8");
}

test("shares write one output, the unsharded one, and only when all are in", async () => {
  const [settings, folder] = [options(), scratch()];
  const out = join(folder, "out.jsonl");
  const share = (shard: string) => generate({ ...settings, out, shard });
  await share("2/3");
  expect(existsSync(out)).toBe(false);
  expect(await share("2/3")).toMatchObject({ generated: 0, reused: 2 });
  await Promise.all(["1/3", "3/3"].map(share));
  expect(readFileSync(out, "utf8")).toBe(await unsharded(settings));

  expect(await share("1/3")).toMatchObject({ generated: 0 });
  expect(readdirSync(folder)).toEqual(["out.jsonl"]);
});

test("a run that is divided otherwise takes the shares' answers over, and deletes no one else's file", async () => {
  const [settings, out] = [options(), join(scratch(), "out.jsonl")];
  await generate({ ...settings, out, shard: "1/2" });
  writeFileSync(`${out}.shares/notes.txt`, "mine");
  await expect(generate({ ...settings, out, shard: "2/2", seed: 1 })).rejects.toThrow(/another/);
  expect(await generate({ ...settings, out })).toMatchObject({ generated: 4, reused: 4 });
  expect(readFileSync(out, "utf8")).toBe(await unsharded(settings));
  expect(readdirSync(`${out}.shares`)).toEqual(["notes.txt"]);
});

test("what is missing is told by the saved answers, not by the files that hold them", async () => {
  const settings = { ...options(), out: join(scratch(), "out.jsonl") };
  const missing = (more = {}) =>
    missingAnswers(generateOptionsSchema.parse({ ...settings, ...more }), silent);
  await generate({ ...settings, shard: "1/2" });
  expect(await missing()).toEqual([1, 3, 5, 7, 9]);
  await generate(settings);
  expect(await missing()).toEqual([]);
  expect(await missing({ samples: 3 })).toEqual([2, 5, 8, 11, 14]);
  await expect(missing({ seed: 1 })).rejects.toThrow(/another/);
});

test("a problem that is too long does not make a finished run load the model again", async () => {
  const settings = { ...options(), out: join(scratch(), "out.jsonl") };
  await generate(settings);
  expect(await generate({ ...settings, device: "cuda" })).toMatchObject({ generated: 0, reused: 8 });
});
