// Serves a real checkpoint with llama.cpp on loopback, and checks that its answers are those of local decoding.
// It also takes a method's second turn, a judge's questions and both dataset recipes through it: a check of plumbing,
// as it is no capable generator or judge. GeoMathCode's recipe needs the sandbox.
// Usage: tsx test/real-server.ts LLAMA_SERVER PYTHON, where PYTHON has the gguf package.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { evaluate, generate, type GenerateOptions } from "../src/index.js";
import { packagePath } from "../src/package.js";
import { checkRecipes } from "./dataset/real-recipes.js";
import { serveSmolLm } from "./support/llama-server.js";

const MODEL = "smollm2-135m-instruct";
const [program, python] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "stepscope-"));
// A float32 cache, since its default of float16 would round what we compare.
const flags =
  "--api-key right --ctx-size 2048 --parallel 2 --cache-type-k f32 --cache-type-v f32 --flash-attn off";
const server = await serveSmolLm(MODEL, { program, python, folder, flags });

async function answers(name: string, options: Partial<GenerateOptions>) {
  const data = packagePath("test/fixtures/traces.jsonl");
  const { path } = await generate({
    model: MODEL,
    data,
    out: join(folder, name),
    maxTokens: 40,
    device: "cpu",
    ...options,
  });
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => {
      const { response, truncated, generation } = JSON.parse(line);
      return { response, truncated, promptTokens: generation.prompt_tokens };
    });
}

try {
  Object.assign(process.env, { RIGHT_KEY: "right", WRONG_KEY: "wrong" });
  const remote = { endpoint: server.endpoint, apiKeyEnv: "RIGHT_KEY" };
  for (const stop of [[], ["."]]) {
    const served = await answers(`remote${stop.length}`, { ...remote, stop });
    assert.deepEqual(served, await answers(`local${stop.length}`, { stop }));
    assert(served.some(({ truncated }) => truncated === (stop.length === 0)));
  }
  await assert.rejects(answers("refused", { ...remote, apiKeyEnv: "WRONG_KEY" }), /refused the key/);
  console.log("llama.cpp's answers equal local ones, with and without a stop string");

  const data = join(folder, "sum.jsonl");
  writeFileSync(data, JSON.stringify({ question: "What is 2 + 3?", answer: "5" }));
  const method = { method: "self-dual-auto", tool: false, temperature: 0, maxTokens: 24 } as const;
  const { path, calls } = await generate({
    ...remote,
    ...method,
    model: MODEL,
    data,
    out: join(folder, "dual"),
  });
  assert.equal(calls, 3);
  assert.match(JSON.parse(readFileSync(path, "utf8")).response, /^Reasoning:.*Program:.*Review:\s*\S/s);
  // Without a penalty a model this small repeats itself to the token limit.
  const judge = {
    ...remote,
    model: MODEL,
    jsonSchema: true,
    maxTokens: 400,
    extraBody: { repeat_penalty: 1.3 },
  };
  const { summary, scores } = await evaluate({ data: path, out: join(folder, "scores"), judge });
  assert.equal(summary.files[0].judged[0].text.n, 1, JSON.stringify(scores[0].judged));
  console.log("It goes on with a partial answer, and gives a rubric and a score that fit their schemas");

  await checkRecipes({ ...remote, model: MODEL, judge }, folder);
} finally {
  server.stop();
  rmSync(folder, { recursive: true, force: true });
}
