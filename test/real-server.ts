// Serves a real checkpoint with llama.cpp on loopback, and checks that its answers are those of local decoding.
// Usage: tsx test/real-server.ts LLAMA_SERVER PYTHON, where PYTHON has the gguf package.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openSource } from "../src/checkpoint/source.js";
import { generate, type GenerateOptions } from "../src/index.js";
import { packagePath } from "../src/package.js";
import { silent } from "../src/progress.js";

const MODEL = "smollm2-135m-instruct";
const [llamaServer, python] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "stepscope-"));
const gguf = join(folder, "model.gguf");
const weights = await (await openSource(MODEL, silent)).fetch("model.safetensors");
execFileSync(python, [packagePath("reference/smollm_to_gguf.py"), dirname(weights), gguf]);

const listener = createServer().listen(0, "127.0.0.1");
await once(listener, "listening");
const { port } = listener.address() as AddressInfo;
listener.close();
// A float32 cache, since its default of float16 would round what we compare.
const flags = `--host 127.0.0.1 --port ${port} --api-key right --ctx-size 2048 --parallel 2 --cache-type-k f32 --cache-type-v f32 --flash-attn off`;
const server = spawn(llamaServer, ["--model", gguf, ...flags.split(" ")], { stdio: "ignore" });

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
  for (let tries = 0; !(await fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined))?.ok; tries++) {
    assert(tries < 120 && server.exitCode === null, "llama.cpp did not start");
    await sleep(500);
  }
  Object.assign(process.env, { RIGHT_KEY: "right", WRONG_KEY: "wrong" });
  const remote = { endpoint: `http://127.0.0.1:${port}/v1`, apiKeyEnv: "RIGHT_KEY" };
  for (const stop of [[], ["."]]) {
    const served = await answers(`remote${stop.length}`, { ...remote, stop });
    assert.deepEqual(served, await answers(`local${stop.length}`, { stop }));
    assert(served.some(({ truncated }) => truncated === (stop.length === 0)));
  }
  await assert.rejects(answers("refused", { ...remote, apiKeyEnv: "WRONG_KEY" }), /refused the key/);
  console.log("llama.cpp's answers equal local ones, with and without a stop string");
} finally {
  server.kill();
  rmSync(folder, { recursive: true, force: true });
}
