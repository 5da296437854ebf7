// Times Stepscope beside its Python peers, as whole commands on the same inputs. docs/performance.md has the method.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { extract, generate, type Progress } from "../src/index.js";
import { packagePath } from "../src/package.js";
import { counted } from "../src/progress.js";
import { timeExecution } from "./execute.js";
import { writeProblems, writeTraces, writeWideStates } from "./inputs.js";

const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const folder = mkdtempSync(join(tmpdir(), "stepscope-bench-"));
const at = (name: string): string => join(folder, name);

/** Returns the seconds that the command took. */
function stepscope(...args: string[]): number {
  const started = performance.now();
  execFileSync(process.execPath, [packagePath("dist/cli.js"), ...args], { stdio: "pipe" });
  return (performance.now() - started) / 1000;
}

/** A peer says when it finished, since it then goes on to compare results. */
function peer<Result>(script: string, ...args: string[]): Result & { seconds: number } {
  const started = Date.now() / 1000;
  const threads = String(availableParallelism());
  const env: NodeJS.ProcessEnv = { ...process.env, HF_HUB_OFFLINE: "1", OMP_NUM_THREADS: threads };
  // joblib would give each of its workers that many threads.
  if (script === "peer_analyze.py") delete env.OMP_NUM_THREADS;
  const python = packagePath(".venv/bin/python");
  const output = execFileSync(python, [packagePath(`bench/${script}`), ...args], { env, stdio: "pipe" });
  const result = JSON.parse(output.toString());
  return { ...result, seconds: result.finished - started };
}

function report(work: string, ours: number, theirs: number, agreement = ""): void {
  console.log(
    `| ${work} | ${ours.toFixed(1)} s | ${theirs.toFixed(1)} s | ${(theirs / ours).toFixed(2)}× | ${agreement} |`,
  );
}

/** The seconds that a library call takes from the start of its last task, when the model is loaded. */
async function loopOf(call: (progress: Progress) => Promise<unknown>): Promise<number> {
  let started = NaN;
  await call({
    note: () => undefined,
    task: () => {
      started = performance.now();
      return () => undefined;
    },
  });
  return (performance.now() - started) / 1000;
}

async function timeExtraction(name: string, count: number, parts: number): Promise<void> {
  const data = at(`${name}.jsonl`);
  await writeTraces(data, count, parts);
  // First, so that it pays for the download and warms the file cache for both sides.
  const loop = await loopOf((progress) =>
    extract({ model: MODEL, data, out: at(`${name}-library`), device: "cpu" }, progress),
  );
  const ours = stepscope("extract", "--model", MODEL, "--data", data, "--out", at(name), "--device", "cpu");
  stepscope("export", at(name), "--out", at(`${name}-export`));
  const theirs = peer<{ loop: number; tokens: number; sameIds: boolean; error: number }>(
    "peer_extract.py",
    MODEL,
    data,
    at(`${name}-export`),
  );
  if (!theirs.sameIds || !(theirs.error < 1e-4))
    throw new Error(`The two sides disagree: ${JSON.stringify(theirs)}`);
  const work = `extract, ${count} traces of ${Math.round(theirs.tokens / count)} tokens`;
  report(
    `${work}: command`,
    ours,
    theirs.seconds,
    `same ids; worst state off by ${theirs.error.toExponential(0)}`,
  );
  report(`${work}: model loaded`, loop, theirs.loop);
}

async function timeDecoding(count: number): Promise<void> {
  const [data, out] = [at(`problems-${count}.jsonl`), at(`answers-${count}.jsonl`)];
  await writeProblems(data, count);
  const loop = await loopOf((progress) =>
    generate({ model: MODEL, data, out: `${out}.library`, maxTokens: 128, device: "cpu" }, progress),
  );
  const ours = stepscope(
    "generate",
    "--model",
    MODEL,
    "--data",
    data,
    "--out",
    out,
    "--max-tokens",
    "128",
    "--device",
    "cpu",
  );
  const theirs = peer<{ loop: number; same: number; tokens: number }>("peer_generate.py", MODEL, out);
  const work = `generate, ${counted(count, "prompt")}, ${theirs.tokens} new tokens`;
  report(`${work}: command`, ours, theirs.seconds, `${theirs.same} of ${count} answers have the same tokens`);
  report(`${work}: model loaded`, loop, theirs.loop);
}

function timeAnalysis(store: string, title: string, ...options: string[]): void {
  const analyze = (out: string, ...more: string[]): number =>
    stepscope("analyze", at(store), "--out", out, "--label", "topic", ...options, ...more);
  let [ourTotal, theirTotal] = [0, 0];
  for (const part of ["geometry", "projections", "probes"]) {
    const out = at(`${store}-${part}`);
    const ours = analyze(out, "--only", part, "--no-controls", "--predictions");
    const theirs = peer<{ agreement: string }>("peer_analyze.py", part, at(`${store}-export`), out);
    report(`analyze ${title}: ${part}`, ours, theirs.seconds, theirs.agreement);
    ourTotal += ours;
    theirTotal += theirs.seconds;
  }
  report(`analyze ${title}: all three`, ourTotal, theirTotal);
  const controlled = analyze(at(`${store}-controlled`));
  report(
    `analyze ${title}: with controls, intervals and claims`,
    controlled,
    theirTotal,
    "the peer has none",
  );
}

/** `npm run bench -- generate` runs one part. */
const PARTS: Record<string, () => Promise<void>> = {
  async states() {
    await timeExtraction("short", 32, 1);
    await timeExtraction("long", 3, 8);
    timeAnalysis("short", "real states, 576 wide, 6 layers", "--layers", "5,10,15,20,25,30");

    await writeWideStates(folder, 1000, 6, 4096);
    stepscope("import", "--states", at("wide.npy"), "--rows", at("wide.jsonl"), "--out", at("wide"));
    stepscope("export", at("wide"), "--out", at("wide-export"));
    timeAnalysis("wide", "synthetic 1,000 × 4,096, 6 layers");
  },
  async generate() {
    await timeDecoding(32);
    await timeDecoding(1);
  },
  async execute() {
    const { work, ours, theirs } = await timeExecution(folder);
    report(work, ours, theirs);
  },
};

try {
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
  console.log("| Work | Stepscope | Peer | Ratio | Agreement |\n|---|---|---|---|---|");
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS))
    await PARTS[name]();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
