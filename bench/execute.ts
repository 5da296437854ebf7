// Times `execute`, from opening its records to its last file, beside one python process for each block.
import { mkdir, readdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pMap from "p-map";
import { jsonLines, writeWhole } from "../src/formats/writing.js";
import { packagePath } from "../src/package.js";
import { silent } from "../src/progress.js";
import { openEnvironment } from "../src/sandbox/environment.js";
import { execute } from "../src/sandbox/execute.js";
import { readTraces } from "../src/traces/records.js";
import { findSpans } from "../src/traces/sites.js";
import { runPlainly } from "../test/sandbox/plain-python.js";

const DRAWINGS = 100;
const CALCULATIONS = 100;

/** A sample's blocks up to each step. Every one stands alone, so that both sides run the same code. */
async function drawings(): Promise<string[]> {
  const traces = await readTraces(packagePath("examples/samples.jsonl"));
  const programs = traces.flatMap(({ response = "" }) => {
    const sources = findSpans(response).blocks.map(({ source }) => source);
    return sources.map((_, index) => sources.slice(0, index + 1).join("\n"));
  });
  return programs.slice(0, DRAWINGS);
}

function calculation(n: number): string {
  return `from sympy import simplify, solve, symbols
x = symbols("x")
roots = solve(x**2 - ${n + 3} * x + ${n % 7}, x)
print(simplify(max(roots) - min(roots)))`;
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

export async function timeExecution(folder: string): Promise<{ work: string; ours: number; theirs: number }> {
  const environment = await openEnvironment(silent);
  const blocks = [...(await drawings()), ...Array.from({ length: CALCULATIONS }, (_, n) => calculation(n))];
  const [data, out, plain] = ["blocks.jsonl", "executed", "plain"].map((name) => join(folder, name));
  await writeWhole(data, jsonLines(blocks.map((code) => ({ question: "?", code }))));
  await mkdir(plain);

  const runOne = async (block: string, index: number): Promise<void> => {
    const save =
      index < DRAWINGS ? `\nimport matplotlib.pyplot\nmatplotlib.pyplot.savefig("${index}.png")` : "";
    const { error } = await runPlainly(environment, block + save, plain);
    if (error !== null) throw new Error(`Block ${index} fails in plain Python: ${error}`);
  };
  // Untimed, so that the peer has its font cache and both sides find the libraries in the file cache.
  await runOne(blocks[0], 0);

  const ours = await seconds(async () => {
    const { failed, images } = await execute({ data, out, fields: { code: "code" } });
    if (failed > 0 || images !== DRAWINGS) throw new Error(`${failed} blocks failed and ${images} drew.`);
  });
  const theirs = await seconds(() => pMap(blocks, runOne, { concurrency: availableParallelism() }));
  if ((await readdir(plain)).length !== DRAWINGS) throw new Error("Plain Python drew too few figures.");
  return { work: `execute, ${DRAWINGS} matplotlib and ${CALCULATIONS} SymPy blocks`, ours, theirs };
}
