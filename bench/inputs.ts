import { join } from "node:path";
import { bytesOf } from "../src/formats/binary.js";
import { npyHeader } from "../src/formats/npy.js";
import { jsonLines, writeWhole } from "../src/formats/writing.js";
import { seededRandom } from "../src/numerics/random.js";
import { sampleRecords } from "../src/samples/generate.js";

/** Not the demo's seed, so that nothing is tuned to these traces. */
const SEED = 7;

/** `count` traces, each of `parts` sample solutions end to end. Eight make about 3,000 tokens, as in the paper. */
export async function writeTraces(path: string, count: number, parts: number): Promise<void> {
  const records = sampleRecords({ count: count * parts, seed: SEED });
  const traces = Array.from({ length: count }, (_, index) => {
    const own = records.slice(index * parts, (index + 1) * parts);
    return { ...own[0], response: own.map(({ response }) => response).join("\n\n") };
  });
  await writeWhole(path, jsonLines(traces));
}

/** Problems of one to four sample questions each, so that prompts differ in length. */
export async function writeProblems(path: string, count: number): Promise<void> {
  const questions = sampleRecords({ count: 4 * count, seed: SEED }).map(({ question }) => question);
  const problems = Array.from({ length: count }, (_, index) => ({
    question: questions.slice(4 * index, 4 * index + 1 + (index % 4)).join("\n"),
  }));
  await writeWhole(path, jsonLines(problems));
}

/** Synthetic states of an 8B model's width: eight overlapping classes in noise with a falling spectrum. */
export async function writeWideStates(
  folder: string,
  rows: number,
  layers: number,
  hidden: number,
): Promise<void> {
  const random = seededRandom("bench", SEED);
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const centres = Array.from({ length: 8 }, () => Float32Array.from({ length: hidden }, normal));
  const states = Float32Array.from({ length: rows * layers * hidden }, (_, index) => {
    const [row, column] = [Math.floor(index / (layers * hidden)), index % hidden];
    return (normal() + 0.08 * centres[row % 8][column]) * (1 + column) ** -0.25;
  });
  const table = Array.from({ length: rows }, (_, row) => ({
    trace: row,
    site: "step",
    step: 1,
    topic: row % 8,
  }));
  await writeWhole(join(folder, "wide.npy"), [npyHeader([rows, layers, hidden]), bytesOf(states)]);
  await writeWhole(join(folder, "wide.jsonl"), jsonLines(table));
}
