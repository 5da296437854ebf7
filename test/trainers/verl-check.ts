// npx tsx test/trainers/verl-check.ts PYTHON, where PYTHON has verl: docs/training.md says how to install it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { serveReward, train } from "../../src/index.js";
import { packagePath } from "../../src/package.js";
import { reply } from "../support/server.js";

const out = await mkdtemp(join(tmpdir(), "stepscope-"));
const judge = createServer((_, response) => reply(response, '{"completeness": 10, "clarity": 5}'));
await once(judge.listen(0, "127.0.0.1"), "listening");
const { url, close } = await serveReward({
  judge: `m@http://127.0.0.1:${(judge.address() as AddressInfo).port}/v1`,
});
try {
  const data = packagePath("examples/samples.jsonl");
  await train({ recipe: "self-dual-grpo", trainer: "verl", model: "smollm2-135m-instruct", data, out });
  const env = {
    ...process.env,
    STEPSCOPE_REWARD_URL: url,
    HF_HUB_OFFLINE: "1",
    HF_DATASETS_CACHE: join(out, "cache"),
  };
  const script = packagePath("test/trainers/verl_check.py");
  const { stdout } = await promisify(execFile)(process.argv[2], [script, out], { env });
  const found = JSON.parse(stdout.trim().split("\n").at(-1)!);
  console.log(found);
  assert.deepEqual(found, {
    grpo: ["grpo", "seq-mean-token-mean", 6, 64, 1e-6, 3],
    reference: true,
    critic: false,
    problems: 64,
    same_ids: 64,
    rewards: [0.8, 0],
  });
} finally {
  await close();
  judge.close().closeAllConnections();
  await rm(out, { recursive: true });
}
