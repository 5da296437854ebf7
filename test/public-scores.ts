// Grades public outputs, and checks the verdicts against published accuracies and other graders' labels.
// Usage: tsx test/public-scores.ts FOLDER [--disagreements], where FOLDER holds tora/, gsm8k/, svamp/, competition/,
// mathvision/, program-of-thoughts/ and answer-equivalence/.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { evaluate, type EvaluateOptions } from "../src/evaluate/evaluate.js";
import { finalAnswer, referenceAnswer } from "../src/evaluate/final-answer.js";
import { sameAnswer } from "../src/evaluate/same-answer.js";
import type { Score } from "../src/evaluate/score.js";
import { generate } from "../src/solve/generate.js";

const [data, flag] = process.argv.slice(2);
assert(data, "Usage: tsx test/public-scores.ts FOLDER [--disagreements]");
const out = mkdtempSync(join(tmpdir(), "stepscope-"));

const records = (file: string) =>
  readFileSync(join(data, file), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function grade(file: string, options: Partial<EvaluateOptions>) {
  return (await evaluate({ ...options, data: join(data, file), out })).scores;
}

/** Prints and returns the percentage of cases that pass. */
function share<Case>(title: string, cases: Case[], passes: (item: Case) => boolean | null) {
  const count = cases.filter(passes).length;
  const percent = (100 * count) / cases.length;
  console.log(`${title}: ${percent.toFixed(2)}% (${count} of ${cases.length})`);
  return percent;
}

function agreement<Case extends { correct: boolean | null; expected: boolean }>(
  title: string,
  cases: Case[],
) {
  const percent = share(title, cases, ({ correct, expected }) => correct === expected);
  if (flag === "--disagreements") {
    const fields = ["trace", "source", "prediction", "origin", "reference", "expected"];
    for (const item of cases.filter(({ correct, expected }) => correct !== expected)) {
      console.log(`  ${JSON.stringify(item, fields)}`);
    }
  }
  return percent;
}

const labelled = (scores: Score[], labels: boolean[]) =>
  scores.map((score, index) => ({ ...score, expected: labels[index] }));

async function checkPublished() {
  const tora = await grade("tora/tora-70b-gsm8k.jsonl", { fields: { response: "code" } });
  assert(Math.abs(share("ToRA-70B on GSM8K, published 84.3%", tora, ({ correct }) => correct) - 84.3) <= 0.2);

  const values = await grade("program-of-thoughts/gsm8K_s0_e-1_11_17_10_20.jsonl", {
    fields: { response: "executed" },
  });
  const programs = values.filter(({ correct }) => correct !== null);
  assert.equal(programs.length, 1318);
  const recorded = share(
    "Program of Thoughts' recorded values, published 71.6%",
    programs,
    ({ correct }) => correct,
  );
  assert(Math.abs(recorded - 71.6) <= 0.5);
}

/** Each benchmark goes through generate as it is, to a server that gives every problem one answer. */
async function checkBenchmarks() {
  const asked: string[] = [];
  const server = createServer(async (request, response) => {
    asked.push(((await json(request)) as { messages: { content: string }[] }).messages[0].content);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content: "\\boxed{70}" } }] }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const competitions = ["math_500", "aime24", "aime25", "amc23"].map(
    (name) => `competition/${name}/test.jsonl`,
  );
  try {
    for (const file of ["gsm8k/test.jsonl", "svamp/SVAMP.json", ...competitions]) {
      const problems = file.endsWith(".json")
        ? JSON.parse(readFileSync(join(data, file), "utf8"))
        : records(file);
      const traces = join(out, `${file.replaceAll("/", "-")}l`);
      await generate({ endpoint, model: "constant", method: "cot", data: join(data, file), out: traces });
      const { scores, summary } = await evaluate({ data: traces, out });
      const prompts = asked.splice(0).join("\n");
      for (const [index, { question, problem, Body, Question, answer, Answer }] of problems.entries()) {
        for (const text of [question ?? problem ?? Body, Question ?? ""])
          assert(prompts.includes(text.trim()), text);
        const value = Number(
          String(answer ?? Answer)
            .split("#### ")
            .at(-1)!
            .replace(",", ""),
        );
        assert.notEqual(scores[index].correct, null);
        if (Number.isFinite(value)) assert.equal(scores[index].correct, value === 70, `${file}, ${index}`);
      }
      console.log(`${file}: ${summary.files[0].ans_acc.n} of ${problems.length} problems asked and graded`);
    }
  } finally {
    server.close();
  }
}

async function checkGsm8k() {
  const file = "gsm8k/example_model_solutions.jsonl";
  const cases = [];
  for (const model of ["6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification"]) {
    const scores = await grade(file, { fields: { response: `${model}.solution` } });
    cases.push(
      ...labelled(
        scores,
        records(file).map((record) => record[model].is_correct),
      ),
    );
  }
  assert(agreement("Agreement with GSM8K's is_correct", cases) >= 99);
}

async function checkMath500() {
  const scores = await grade("competition/math_500/test.jsonl", { fields: { response: "solution" } });
  assert.equal(
    agreement(
      "MATH500's solutions against their answers",
      labelled(
        scores,
        scores.map(() => true),
      ),
    ),
    100,
  );

  // Each answer against every other that is written differently: nearly all of these must fail.
  const answers = [...new Set(scores.map(({ reference }) => reference!))];
  const pairs = answers.flatMap((a, index) => answers.slice(0, index).map((b) => [a, b]));
  const matches = pairs.filter(([a, b]) => sameAnswer(a, b));
  console.log(`MATH500's distinct answers that match each other: ${matches.length} of ${pairs.length} pairs`);
  if (flag === "--disagreements") console.log(matches.map((pair) => `  ${pair.join("  ~  ")}`).join("\n"));
}

async function reportMathVision() {
  const cases = [];
  for (const model of ["GPT4-CoT-TextOnly", "Gemini-Pro-CoT", "Qwen-VL-Max-CoT"]) {
    const file = `mathvision/outputs/${model}.jsonl`;
    const scores = await grade(file, { problems: join(data, "mathvision/test.jsonl") });
    const labels = records(file).map(({ correct }) => correct);
    cases.push(...labelled(scores, labels).map((score) => ({ ...score, source: model })));
  }
  agreement("Agreement with MATH-Vision's correct", cases);
}

interface Triple {
  gold: string;
  pred: string;
  expected: boolean;
  options: { precision?: number; strict?: boolean; allow_set_relation_comp?: boolean };
}

/** Rules on a case's inputs, never on our verdict. */
const EXCLUSIONS: Record<string, (triple: Triple) => boolean> = {
  "needs Math-Verify's options (a precision below 3, loose variables, or sets unlike inequalities)": ({
    options,
  }) => (options.precision ?? 6) < 3 || options.strict === false || options.allow_set_relation_comp === false,
  "has a decimal comma, and we read a comma as a separator": ({ gold, pred }) =>
    [gold, pred].some((text) => !/[\\({[]|,.*,/.test(text) && /\d,\d\d(?!\d)|\b0,\d/.test(text)),
};

function checkEquivalence() {
  const cases = records("answer-equivalence/math-verify.jsonl").map((triple: Triple) => {
    const [prediction, reference] = [finalAnswer(triple.pred)?.text, referenceAnswer(triple.gold)];
    const correct = prediction !== undefined && sameAnswer(prediction, reference);
    const exclusion = Object.keys(EXCLUSIONS).find((reason) => EXCLUSIONS[reason](triple));
    return { ...triple, prediction, reference, correct, exclusion };
  });
  for (const reason of Object.keys(EXCLUSIONS)) {
    console.log(
      `Left out: ${cases.filter(({ exclusion }) => exclusion === reason).length} where each ${reason}`,
    );
  }
  for (const [verdict, bound] of [
    [true, 90],
    [false, 85],
  ] as const) {
    const all = cases.filter(({ expected }) => expected === verdict);
    const kept = all.filter(({ exclusion }) => exclusion === undefined);
    share(`Math-Verify's ${verdict} cases, with nothing left out`, all, ({ correct }) => correct === verdict);
    assert(agreement(`Math-Verify's ${verdict} cases`, kept) >= bound);
  }
}

try {
  await checkBenchmarks();
  await checkPublished();
  await checkGsm8k();
  await checkMath500();
  await reportMathVision();
  checkEquivalence();
} finally {
  rmSync(out, { recursive: true, force: true });
}
