import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openSource } from "../../src/checkpoint/source.js";
import { packagePath } from "../../src/package.js";
import { silent } from "../../src/progress.js";

/** Serves a SmolLM2 checkpoint in float32 with llama.cpp, on loopback. `python` has the gguf package. */
export async function serveSmolLm(
  model: string,
  { program, python, folder, flags }: Record<"program" | "python" | "folder" | "flags", string>,
) {
  const gguf = join(folder, "model.gguf");
  const weights = await (await openSource(model, silent)).fetch("model.safetensors");
  execFileSync(python, [packagePath("reference/smollm_to_gguf.py"), dirname(weights), gguf]);

  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  listener.close();
  const server = spawn(program, ["--model", gguf, ...`--host 127.0.0.1 --port ${port} ${flags}`.split(" ")], {
    stdio: "ignore",
  });
  const stop = () => server.kill();
  process.on("exit", stop);
  for (let tries = 0; !(await fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined))?.ok; tries++) {
    assert(tries < 120 && server.exitCode === null, "llama.cpp did not start");
    await sleep(500);
  }
  return { endpoint: `http://127.0.0.1:${port}/v1`, stop };
}
