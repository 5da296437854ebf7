// Runs published model-written programs in the sandbox, and compares with plain Python and with their recorded values.
// Usage: tsx test/public-programs.ts FOLDER, where FOLDER holds sketchpad-geometry/ and program-of-thoughts/.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { evaluate } from "../src/evaluate/evaluate.js";
import { silent } from "../src/progress.js";
import { openEnvironment } from "../src/sandbox/environment.js";
import { execute } from "../src/sandbox/execute.js";
import type { BlockResult } from "../src/sandbox/results.js";
import { runPlainly } from "./sandbox/plain-python.js";

const [data] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "stepscope-"));

function readLines<Line>(path: string): Line[] {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

async function checkSketchpad() {
  const tasks = join(data, "sketchpad-geometry/tasks/geometry");
  const { path, failed } = await execute({
    data: tasks,
    out: join(folder, "sketchpad"),
    fields: { code: "code" },
  });
  const results = readLines<BlockResult>(path);
  assert.equal(results.length, 48);

  const environment = await openEnvironment(silent);
  for (const { trace, ok, error, images } of results) {
    if (ok) {
      assert(images.length > 0, `${trace} drew nothing`);
    } else {
      const { code } = JSON.parse(readFileSync(join(tasks, trace, "ex.json"), "utf8"));
      const drawn = `${code}\nimport matplotlib.pyplot\nmatplotlib.pyplot.savefig("figure.png")`;
      assert.equal(error, (await runPlainly(environment, drawn, folder)).error, trace);
    }
  }
  console.log(`sketchpad: ${results.length - failed} programs draw, and ${failed} fail as in plain Python`);
}

/** The authors recorded a number, a text, or null where there was no answer. */
function agrees(recorded: unknown, value: string | null) {
  if (typeof recorded !== "number") return recorded === value;
  return value !== null && Math.abs(Number(value) - recorded) <= 1e-9 * Math.max(1, Math.abs(recorded));
}

async function checkProgramOfThoughts() {
  const file = join(data, "program-of-thoughts/gsm8K_s0_e-1_11_17_10_20.jsonl");
  const out = join(folder, "program-of-thoughts");
  const { path, failed } = await execute({ data: file, out, fields: { code: "generated" }, result: "ans" });
  const records = readLines<{ executed: unknown }>(file);
  const results = readLines<BlockResult>(path);
  assert.equal(results.length, 1318);

  const recorded = ({ trace }: BlockResult) => records[Number(trace) - 1].executed;
  const differing = results.filter((result) => !agrees(recorded(result), result.value));
  for (const result of differing) {
    console.log(`  line ${result.trace}: recorded ${recorded(result)}, got ${result.error ?? result.value}`);
  }
  const same = results.length - differing.length;
  console.log(`program-of-thoughts: ${same} of ${results.length} give their recorded value; ${failed} fail`);
  assert(same / results.length > 0.99);

  const { scores } = await evaluate({
    data: file,
    executed: out,
    fields: { code: "generated" },
    out: `${out}-scores`,
  });
  const accuracy =
    (100 * scores.filter(({ correct }) => correct).length) /
    scores.filter(({ correct }) => correct !== null).length;
  console.log(`program-of-thoughts: ${accuracy.toFixed(2)}% are right; 71.6% was published`);
  assert(Math.abs(accuracy - 71.6) <= 0.5);
}

try {
  await checkSketchpad();
  await checkProgramOfThoughts();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
