// What extraction needs in memory: on a checkpoint that does not fit, and as the traces grow in number. Linux only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { extract } from "../src/index.js";
import { packagePath } from "../src/package.js";
import { byteSize } from "../src/progress.js";
import { SHAPES, writeRandomCheckpoint } from "./checkpoint.js";
import { writeTraces, writeWideStates } from "./inputs.js";
import { at, folder, loopOf, stepscope } from "./timing.js";

/** Peak anonymous memory, read every 20 ms; and the seconds from the command's first progress line to its end. */
async function watch(...args: string[]): Promise<{ peak: string; seconds: number; log: string }> {
  const child = spawn(process.execPath, [packagePath("dist/cli.js"), ...args], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  let [peak, started, log] = [0, NaN, ""];
  child.stderr.on("data", (chunk) => {
    log += chunk;
    if (Number.isNaN(started) && log.includes(": 0% of")) started = performance.now();
  });
  const timer = setInterval(() => {
    const kibibytes = /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1];
    peak = Math.max(peak, 1024 * Number(kibibytes ?? 0));
  }, 20);
  const [code] = await once(child, "exit");
  clearInterval(timer);
  if (code !== 0) throw new Error(log);
  return { peak: byteSize(peak), seconds: (performance.now() - started) / 1000, log };
}

export async function measureStreaming(): Promise<void> {
  const [model, data] = [await writeRandomCheckpoint(at("8b"), "Qwen3-8B"), at("8b.jsonl")];
  await writeTraces(data, model, 2, 3020);
  const few = 4;
  let tokens = 0;
  const resident = await loopOf(async (progress) => {
    tokens = (await extract({ model, data, out: at("8b-few"), layers: [few], device: "cpu" }, progress))
      .computedTokens;
  });
  const { peak, seconds, log } = await watch(
    "extract",
    "--model",
    model,
    "--data",
    data,
    "--out",
    at("8b-all"),
    "--device",
    "cpu",
    "--memory",
    "24",
  );
  if (!log.includes("a block at a time")) throw new Error(log);

  const { hidden_size: hidden, intermediate_size: inner, num_hidden_layers: blocks } = SHAPES["Qwen3-8B"];
  // Projections, with a quarter as many key heads, and causal attention over half of a trace on average.
  const mixing = 2 * 2.5 * hidden ** 2 + 2 * (tokens / 2) * hidden;
  // The last block's MLP runs only on the rows that are kept.
  const rate = (depth: number, time: number): number =>
    (tokens * (depth * mixing + (depth - 1) * 6 * hidden * inner)) / time / 1e9;
  const [streamed, held] = [rate(blocks, seconds), rate(few, resident)];
  console.log(
    `Qwen3-8B's shape, ${tokens} tokens, a block at a time: ${seconds.toFixed(0)} s, peak ${peak}, ${streamed.toFixed(0)} GFLOP/s, ` +
      `which is ${((100 * streamed) / held).toFixed(0)}% of ${held.toFixed(0)} with ${few} blocks in memory.`,
  );
}

export async function measureGrowth(): Promise<void> {
  const model = await writeRandomCheckpoint(at("tiny"), "tiny");
  for (const count of [100, 1000, 10_000]) {
    const data = at(`${count}.jsonl`);
    await writeTraces(data, model, count, 3020);
    const { peak } = await watch(
      "extract",
      "--model",
      model,
      "--data",
      data,
      "--out",
      at(`store-${count}`),
      "--device",
      "cpu",
    );
    console.log(`${count} traces of 3,020 tokens on a tiny model: peak ${peak}.`);
  }
}

export async function measureAnalysis(): Promise<void> {
  await writeWideStates(folder, 10_000, 2, 4096);
  stepscope("import", "--states", at("wide.npy"), "--rows", at("wide.jsonl"), "--out", at("tall"));
  const { peak, seconds } = await watch(
    "analyze",
    at("tall"),
    "--label",
    "topic",
    "--out",
    at("tall-report"),
  );
  console.log(`Analysis of one group of 10,000 × 4,096, 2 layers: ${seconds.toFixed(0)} s, peak ${peak}.`);
}
