import { join } from "node:path";
import { openCheckpoint } from "../src/checkpoint/checkpoint.js";
import { bytesOf } from "../src/formats/binary.js";
import { npyHeader } from "../src/formats/npy.js";
import { jsonLines, writeWhole } from "../src/formats/writing.js";
import { seededRandom } from "../src/numerics/random.js";
import { silent } from "../src/progress.js";
import { sampleRecords } from "../src/samples/generate.js";

/** Not the demo's seed, so that nothing is tuned to these traces. */
const SEED = 7;

export function normalSource(): () => number {
  const random = seededRandom("bench", SEED);
  return () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

export function sampleText(): string {
  return sampleRecords({ count: 256, seed: SEED })
    .map(({ question, response }) => `${question} ${response}`)
    .join("\n");
}

export async function writeTraces(path: string, model: string, count: number, tokens: number): Promise<void> {
  await writeWhole(path, jsonLines(await tracesOf(model, count, tokens)));
}

/** `count` traces, each of as many whole sample solutions as come nearest to `tokens` for `model`. */
async function tracesOf(model: string, count: number, tokens: number): Promise<{ response: string }[]> {
  const { tokenizer } = await openCheckpoint({ model }, silent);
  const records = sampleRecords({ count: 256, seed: SEED });
  const lengths = await Promise.all(
    records.map(async ({ response }) => (await tokenizer.encode(response, false)).ids.length),
  );
  let next = 0;
  return Array.from({ length: count }, (_, id) => {
    const own = [];
    for (
      let length = 0;
      own.length === 0 || length + lengths[next] / 2 < tokens;
      next = (next + 1) % records.length
    ) {
      own.push(records[next]);
      length += lengths[next];
    }
    return { ...own[0], id: String(id), response: own.map(({ response }) => response).join("\n\n") };
  });
}

/** Sums, word problems, small programs and sample questions in turn, so that prompts and answers differ in length. */
export async function writeProblems(
  path: string,
  model: string,
  count: number,
  context: number,
): Promise<void> {
  const openings =
    context > 0 ? (await tracesOf(model, count, context)).map(({ response }) => `${response}\n\n`) : [];
  const random = seededRandom("problems", SEED);
  const problems = sampleRecords({ count, seed: SEED }).map(({ question }, index) => {
    const [a, b] = [0, 1].map(() => 3 + Math.floor(40 * random()));
    const kinds = [
      question,
      `What is ${a} + ${b}?`,
      `A shop has ${a} boxes with ${b} pens in each, and sells ${a + b} pens. How many pens are left?`,
      `Write a Python function that returns the first ${a} multiples of ${b}.`,
    ];
    return { question: (openings.at(index) ?? "") + kinds[index % kinds.length] };
  });
  await writeWhole(path, jsonLines(problems));
}

/** Synthetic states of an 8B model's width: eight overlapping classes in noise with a falling spectrum. */
export async function writeWideStates(
  folder: string,
  rows: number,
  layers: number,
  hidden: number,
): Promise<void> {
  const normal = normalSource();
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
