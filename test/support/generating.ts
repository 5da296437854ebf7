import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { generate, type GenerateOptions } from "../../src/index.js";
import { fixture, readLines, scratch } from "./files.js";
import { readExpected } from "./parity.js";

/** Generates with a small random checkpoint, asking the bare question, and reads the output. */
export async function generated(options: Partial<GenerateOptions> = {}) {
  const folder = scratch();
  writeFileSync(join(folder, "prompt.txt"), "{question}\n");
  const defaults = {
    model: fixture("checkpoints/llama"),
    data: fixture("traces.jsonl"),
    out: join(folder, "out.jsonl"),
    prompt: join(folder, "prompt.txt"),
    maxTokens: 48,
    device: "cpu" as const,
  };
  const result = await generate({ ...defaults, ...options });
  return { ...result, records: readLines(result.path) };
}

export async function expectGreedyTokens(expectedPath: string, options: Partial<GenerateOptions>) {
  const { records } = await generated(options);
  expect(records.map(({ generation }) => generation.ids)).toEqual(
    readExpected(expectedPath).map(({ greedy }) => greedy),
  );
}
