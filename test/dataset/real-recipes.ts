import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildDataset, type BuildDatasetOptions } from "../../src/index.js";

// A model this small passes no check unaided, so llama.cpp's grammars give it the form and the answer, 5.
// It writes the words and the program's operands, and as the judge all of its replies, but for one run.
const quoted = (strings: TemplateStringsArray, ...rules: string[]) =>
  `root ::= ${strings.map((text, index) => `${JSON.stringify(text)} ${rules[index] ?? ""}`).join(" ")}`;
const [WORDS, DIGIT, FENCE] = ["[A-Za-z ]{5,30}", "[0-9]", '"```"'];
const steps = (operand: string) =>
  quoted`Step 1: ${WORDS}.\nstep_code:\n${FENCE}python\nprint(${DIGIT} + ${operand})\n${FENCE}\n\\boxed{5}`;
const DUAL = quoted`Reasoning:\nThe answer is ${DIGIT}.\nProgram:\n${FENCE}python\nprint(${DIGIT} + ${DIGIT})\n${FENCE}\nReview:\n${WORDS}. \\boxed{5}`;

/** Both recipes on two sums, of which one comes to 5, with llama.cpp as the generator and the judge. */
export async function checkRecipes(
  server: { model: string; judge: Record<string, unknown> },
  folder: string,
) {
  const data = join(folder, "sums.json");
  writeFileSync(data, JSON.stringify([3, 4].map((n) => ({ question: `What is 2 + ${n}?`, answer: 2 + n }))));
  async function build(name: string, options: Partial<BuildDatasetOptions>) {
    const out = join(folder, `built-${name}`);
    // So low a top-p takes the likeliest token, whatever the seed.
    const settings = {
      recipe: "geomathcode",
      ...server,
      data,
      out,
      rounds: 2,
      topP: 0.01,
      maxTokens: 80,
      ...options,
    } as const;
    const { summary } = await buildDataset(settings);
    const again = await buildDataset(settings);
    assert.deepEqual([again.newCalls, again.newJudgeCalls, again.summary], [0, 0, summary]);
    console.log(name, JSON.stringify(summary.rounds));
    return readFileSync(join(out, "outcomes.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  const [right, wrong] = await build("running", { balance: false, extraBody: { grammar: steps(DIGIT) } });
  assert.deepEqual(right.rounds[0].passed.slice(0, 3), ["whole", "code", "answer"], right.reason);
  assert.equal(typeof right.rounds[0].scores.text, "number", right.reason);
  assert.equal(right.status, right.rounds[0].scores.text >= 0.6 ? "kept" : "rejected", right.reason);
  assert.deepEqual(wrong.rounds[0].passed, ["whole", "code"]);
  assert.deepEqual([wrong.reason, wrong.rounds.length], ["its final answer is wrong", 1]);

  const failing = await build("failing", { balance: false, pool: 1, extraBody: { grammar: steps("[x-z]") } });
  const [first, second] = failing.find(({ status }) => status === "rejected").rounds;
  assert.match(first.detail, /NameError/);
  assert(second.prompt_tokens > first.prompt_tokens + first.completion_tokens, "the error was not fed back");

  const dual = { recipe: "self-dual", tool: false, extraBody: { grammar: DUAL } } as const;
  const [judged, unsolved] = await build("dual", dual);
  assert.deepEqual(judged.rounds[0].passed.slice(0, 3), ["whole", "paths", "answer"], judged.reason);
  const { reward } = judged.rounds.at(-1).scores;
  assert(reward >= 0 && reward <= 1, judged.reason);
  assert.equal(judged.set, reward > 0.8 ? "sft" : "rl");
  assert.deepEqual(
    [unsolved.set, unsolved.reason, unsolved.rounds.length],
    ["rl", "its final answer is wrong", 2],
  );

  const grammar = quoted`{"completeness": 9.5, "clarity": ${"[6-9]"}}`;
  await build("dual", { ...dual, judge: { ...server.judge, jsonSchema: false, extraBody: { grammar } } });
  const kept = JSON.parse(readFileSync(join(folder, "built-dual/sft.jsonl"), "utf8"));
  assert.deepEqual([kept.question, kept.response], ["What is 2 + 3?", judged.rounds[0].response]);
  console.log("Both recipes generate, check, retry and resume against it");
}
