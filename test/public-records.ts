// Reads every public set as a user would name it, and compares what was read with the files' own fields.
// Usage: tsx test/public-records.ts FOLDER
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type ReadOptions, readTraces } from "../src/traces/records.js";
import { findSpans } from "../src/traces/sites.js";

const [data] = process.argv.slice(2);
assert(data, "Usage: tsx test/public-records.ts FOLDER");

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Published = any;

interface PublicSet extends ReadOptions {
  file: string;
  count: number;
  /** The question, response and answer of a record, which has been joined with its problem. */
  parts: (record: Published) => unknown[];
  images?: (record: Published) => string[];
}

const SKETCHPAD = "sketchpad-geometry/tasks/geometry";
const competition = (name: string, count: number): PublicSet => ({
  file: `competition/${name}/test.jsonl`,
  count,
  parts: (r) => [r.problem, undefined, r.answer],
});
const mathVision = (file: string, count: number, problems?: string): PublicSet => ({
  file: `mathvision/${file}.jsonl`,
  count,
  ...(problems && { problems: `mathvision/${problems}.jsonl` }),
  parts: (r) => [r.question, r.response, r.answer],
  // The pictures of the step-marked problems are not all published here.
  ...(!file.startsWith("step-marked") && { images: (r) => [`mathvision/${r.image}`] }),
});

const SETS: PublicSet[] = [
  {
    file: "answer-equivalence/math-verify.jsonl",
    count: 254,
    fields: { question: "source", response: "pred", options: "" },
    parts: (r) => [r.source, r.pred, r.gold.trim() === "" ? undefined : r.gold],
  },
  competition("aime24", 30),
  competition("aime25", 30),
  competition("amc23", 40),
  competition("math_500", 500),
  { file: "gsm8k/test.jsonl", count: 1319, parts: (r) => [r.question, undefined, r.answer] },
  {
    file: "gsm8k/example_model_solutions.jsonl",
    count: 300,
    fields: { response: "175b_verification.solution" },
    parts: (r) => [r.question, r["175b_verification"].solution, r.ground_truth],
  },
  mathVision("test", 260),
  ...["GPT4-CoT-TextOnly", "Gemini-Pro-CoT", "Qwen-VL-Max-CoT"].map((name) =>
    mathVision(`outputs/${name}`, 260, "test"),
  ),
  mathVision("step-marked/problems", 34),
  mathVision("step-marked/GPT4-CoT", 25, "step-marked/problems"),
  mathVision("step-marked/Qwen-VL-Max-CoT", 9, "step-marked/problems"),
  {
    file: "mr-gsm8k/GPT3_5_eval_results.json",
    count: 173,
    parts: (r) => [r.question, r.model_output_steps.join("\n"), r.ground_truth_answer],
  },
  {
    file: "program-of-thoughts/gsm8K_s0_e-1_11_17_10_20.jsonl",
    count: 1320,
    fields: { code: "generated" },
    parts: (r) => [r.question ?? "", r.generated?.[0].trim() || undefined, r.answer],
  },
  {
    file: SKETCHPAD,
    count: 48,
    fields: { code: "code" },
    parts: (r) => [r.problem_text, r.code.trim(), r.answer],
    // One task is published without its picture.
    images: (r) => (r.id === 792 ? [] : [`${SKETCHPAD}/${r.id}/image.png`]),
  },
  {
    file: "svamp/SVAMP.json",
    count: 1000,
    parts: (r) => [`${r.Body.trimEnd()} ${r.Question}`, undefined, r.Answer],
  },
  {
    file: "tora/examples.jsonl",
    count: 30,
    parts: (r) => [r.messages.at(-2).content, r.messages.at(-1).content, r.gt],
  },
  {
    file: "tora/tora-70b-gsm8k.jsonl",
    count: 1319,
    fields: { response: "code" },
    parts: (r) => [r.question, r.code[0], r.gt],
  },
];

function published(file: string): Published[] {
  if (file === SKETCHPAD) {
    const tasks = readdirSync(join(data, file)).sort((a, b) => Number(a) - Number(b));
    return tasks.map((task) => JSON.parse(readFileSync(join(data, file, task, "ex.json"), "utf8")));
  }
  const text = readFileSync(join(data, file), "utf8");
  return file.endsWith(".json")
    ? JSON.parse(text)
    : text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
}

const unlisted = readdirSync(data, { recursive: true, encoding: "utf8" })
  .filter((file) => /\.(jsonl?|csv|parquet)$/.test(file) && !file.startsWith("model-configs"))
  .filter((file) => !SETS.some((set) => file.startsWith(set.file)));
assert.deepEqual(unlisted, [], "These files have no entry in SETS.");

for (const { file, count, fields, problems, parts, images } of SETS) {
  const traces = await readTraces(join(data, file), { fields, problems: problems && join(data, problems) });
  const posed = new Map(problems === undefined ? [] : published(problems).map((each) => [each.id, each]));
  const records = published(file).map((record) => ({ ...record, ...posed.get(record.id) }));
  assert.equal(new Set(traces.map(({ trace }) => trace)).size, count, file);
  for (const [index, trace] of traces.entries()) {
    const { question, answer } = trace;
    const response =
      fields?.code && trace.response ? trace.response.replace(/^`+python\n|`+$/g, "").trim() : trace.response;
    const expected = parts(records[index]).map((part) => (part === undefined ? part : String(part)));
    assert.deepEqual([question, response, answer], expected, `${file}, record ${index + 1}`);
    if (!images) continue;
    assert.deepEqual(
      trace.images,
      images(records[index]).map((image) => resolve(data, image)),
    );
    assert(trace.images.every((image) => existsSync(image)));
  }
  const first = traces.find(({ response }) => response)?.response ?? "";
  assert(!fields?.code || findSpans(first).blocks.length === 1);
  console.log(`${file}: ${count} records`);
}
