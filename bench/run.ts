// Times Stepscope beside its Python peers on the same inputs. docs/performance.md has the method.
// Usage: npm run bench -- [PART...] [--offline] [--trial] [--device cuda] [--peer-device mps] [--layers 33]
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { packagePath } from "../src/package.js";
import { timeSmallAnalysis, timeWideAnalysis } from "./analyze.js";
import { type SHAPES, writeRandomCheckpoint } from "./checkpoint.js";
import { timeExecution } from "./execute.js";
import { timeExtraction } from "./extract.js";
import { timeDecoding } from "./generate.js";
import { measureAnalysis, measureGrowth, measureStreaming } from "./size.js";
import { at, folder, report, type Subject } from "./timing.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    offline: { type: "boolean" },
    trial: { type: "boolean" },
    device: { type: "string", default: "cpu" },
    "peer-device": { type: "string" },
    layers: { type: "string" },
  },
});
const device = values.device as Subject["device"];
const peerDevice = values["peer-device"] ?? (device === "cpu" ? "cpu" : "cuda");

/** A trial has a tiny checkpoint in place of each, to see that a machine is set up. */
async function random(wanted: keyof typeof SHAPES): Promise<Subject> {
  const shape = values.trial ? "tiny" : wanted;
  const model = existsSync(at(wanted)) ? at(wanted) : await writeRandomCheckpoint(at(wanted), shape);
  return { model, title: `random ${shape}`, device, peerDevice };
}

async function narrow(): Promise<Subject> {
  return values.offline || values.trial
    ? random("SmolLM2-135M")
    : { model: "HuggingFaceTB/SmolLM2-135M-Instruct", title: "SmolLM2-135M", device, peerDevice };
}

const PARTS: Record<string, () => Promise<void>> = {
  async extract() {
    await timeExtraction(await narrow(), 16, 420);
    await timeExtraction(await narrow(), 2, 3020);
    await timeExtraction(await random("Qwen3-1.7B"), 3, 420);
    await timeExtraction(await random("Qwen3-1.7B"), 1, 3020);
  },
  async generate() {
    await timeDecoding(await narrow(), 48, 256);
    await timeDecoding(await narrow(), 1, 256);
    await timeDecoding(await narrow(), 2, 128, 2900);
    await timeDecoding(await random("Qwen3-1.7B"), 12, 32);
  },
  async analyze() {
    await timeSmallAnalysis(await narrow(), values.trial ? [2] : [5, 10, 15, 20, 25, 30]);
    await timeWideAnalysis(Number(values.layers ?? (values.trial ? 1 : 33)));
  },
  async execute() {
    const { work, ours, theirs } = await timeExecution(folder);
    report(work, ours, theirs);
  },
};

/** These have no peer, and run only when they are named. */
const SIZES: typeof PARTS = { streaming: measureStreaming, growth: measureGrowth, rows: measureAnalysis };

// execute installs its packages on first use.
const names =
  positionals.length > 0
    ? positionals
    : Object.keys(PARTS).filter((name) => !values.offline || name !== "execute");
const known = { ...PARTS, ...SIZES };
const unknown = names.find((name) => !(name in known));
if (unknown !== undefined)
  throw new Error(`There is no part ${unknown}, only ${Object.keys(known).join(", ")}.`);
if (!values.offline && names.some((name) => name in PARTS))
  execFileSync("bash", [packagePath("reference/setup.sh")], { stdio: "inherit" });

console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}, on ${device}; PyTorch on ${peerDevice}\n`,
);
console.log("| Work | Stepscope | Peer | Ratio | Remark |\n|---|---|---|---|---|");
for (const name of names) await known[name]();
