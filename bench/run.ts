// Times Stepscope beside its Python peers, as whole commands on the same inputs. docs/performance.md has the method.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { extract, type Progress } from "../src/index.js";
import { packagePath } from "../src/package.js";
import { writeTraces, writeWideStates } from "./inputs.js";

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

/** The seconds from the first trace to the last through the library, with the model loaded. */
async function extractionLoop(data: string, out: string): Promise<number> {
  let started = NaN;
  const progress: Progress = {
    note: () => undefined,
    task: () => {
      started = performance.now();
      return () => undefined;
    },
  };
  await extract({ model: MODEL, data, out, device: "cpu" }, progress);
  return (performance.now() - started) / 1000;
}

async function timeExtraction(name: string, count: number, parts: number): Promise<void> {
  const data = at(`${name}.jsonl`);
  await writeTraces(data, count, parts);
  // First, so that it pays for the download and warms the file cache for both sides.
  const loop = await extractionLoop(data, at(`${name}-library`));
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

function timeAnalysis(store: string, title: string, ...options: string[]): void {
  let [ourTotal, theirTotal] = [0, 0];
  for (const part of ["geometry", "projections", "probes"]) {
    const out = at(`${store}-${part}`);
    const ours = stepscope(
      "analyze",
      at(store),
      "--out",
      out,
      "--only",
      part,
      "--label",
      "topic",
      "--predictions",
      ...options,
    );
    const theirs = peer<{ agreement: string }>("peer_analyze.py", part, at(`${store}-export`), out);
    report(`analyze ${title}: ${part}`, ours, theirs.seconds, theirs.agreement);
    ourTotal += ours;
    theirTotal += theirs.seconds;
  }
  report(`analyze ${title}: all three`, ourTotal, theirTotal);
}

try {
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
  console.log("| Work | Stepscope | Peer | Ratio | Agreement |\n|---|---|---|---|---|");
  await timeExtraction("short", 32, 1);
  await timeExtraction("long", 3, 8);
  timeAnalysis("short", "real states, 576 wide, 6 layers", "--layers", "5,10,15,20,25,30");

  await writeWideStates(folder, 1000, 6, 4096);
  stepscope("import", "--states", at("wide.npy"), "--rows", at("wide.jsonl"), "--out", at("wide"));
  stepscope("export", at("wide"), "--out", at("wide-export"));
  timeAnalysis("wide", "synthetic 1,000 × 4,096, 6 layers");
} finally {
  rmSync(folder, { recursive: true, force: true });
}
