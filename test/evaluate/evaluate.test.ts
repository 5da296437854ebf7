import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { expect, onTestFinished, test, vi } from "vitest";
import { defineEvaluate } from "../../src/cli/evaluate.js";
import { InputError } from "../../src/errors.js";
import { evaluate, type EvaluateOptions } from "../../src/evaluate/evaluate.js";
import { digestOf } from "../../src/formats/digest.js";
import { packagePath } from "../../src/package.js";
import { silent } from "../../src/progress.js";
import { readLines, scratch, writeLines } from "../support/files.js";

const python = (source: string) => `\`\`\`python\n${source}\n\`\`\`\n`;
const file = (records: object[], path?: string) =>
  writeLines(
    records.map((record) => ({ question: "How many?", ...record })),
    path,
  );

/** A folder as `execute` leaves it. */
function executed(results: { trace: string; code: string; [field: string]: unknown }[]) {
  const folder = scratch();
  const defaults = { step: 1, block: 1, ok: true, stdout: "", value: null, error: null, images: [] };
  const lines = results.map(({ code, ...result }) => ({ ...defaults, source: digestOf(code), ...result }));
  writeLines(lines, join(folder, "results.jsonl"));
  return folder;
}

async function run(records: object[], options: Partial<EvaluateOptions> = {}) {
  const out = scratch();
  const { summary, scores, report } = await evaluate({ data: file(records), out, ...options });
  return { out, summary, scores, totals: summary.files[0], page: readFileSync(report, "utf8") };
}

test("counts right, wrong, empty, cut-off and unscored records apart, by topic", async () => {
  const { out, summary, scores, totals, page } = await run([
    { id: 7, response: "The answer is 4.", answer: "2 + 2 = 4\n#### 4", Subject: "sums" },
    { id: 7, response: "The answer is 5.", answer: 4, Subject: "sums" },
    { id: 8, response: "", answer: 0, Subject: "angles" },
    { id: 9, response: "We have 4 and", answer: 4, truncated: true, generation: { seed: 4 } },
    { id: 10, response: "The answer is 4.", Subject: "sums" },
  ]);
  expect(scores.map(({ id, trace, prediction, correct }) => [id, trace, prediction, correct])).toEqual([
    ["7", "7", "4", true],
    ["7", "7#2", "5", false],
    ["8", "8", null, false],
    ["9", "9", null, false],
    ["10", "10", "4", null],
  ]);
  expect(totals).toMatchObject({
    name: "records",
    by: "Subject",
    records: 5,
    unscored: 1,
    unanswered: 2,
    truncated: 1,
  });
  expect(totals.ans_acc).toMatchObject({ value: 0.25, correct: 1, n: 4 });
  expect(totals.topics.map(({ topic, ans_acc }) => [topic, ans_acc.correct, ans_acc.n])).toEqual([
    ["angles", 0, 1],
    ["sums", 1, 2],
    [null, 0, 1],
  ]);
  expect(readLines(join(out, "scores.jsonl"))).toEqual(scores);
  expect(JSON.parse(readFileSync(join(out, "summary.json"), "utf8"))).toEqual(summary);
  expect(page).toContain("25.0% [4.6, 69.9] (1 of 4)");
  expect(page).not.toContain("synthetic");
});

test("a table's gaps and totals are unscored, and doubtful references are pointed out", async () => {
  const { scores, page } = await run([
    { id: "gap", response: "4", answer: "#N/A" },
    { id: "total", question: null, answer: 12 },
    { id: "comma", response: "2.5", answer: "2,5" },
    { id: "list", response: "7", answer: "2,5" },
    { id: "words", response: "a rhombus", answer: "a square" },
  ]);
  expect(scores.map(({ correct }) => correct)).toEqual([null, null, false, false, false]);
  expect(page).toContain("1 record (comma) wrong only if the reference has no decimal comma");
  expect(page).toContain("1 record (words) wrong against a reference that could only be compared as text");
});

test("a cut-off response is known however its mark is spelled", async () => {
  const marks = [
    { Truncated: true },
    { truncated: "True" },
    { truncated: 1 },
    { finish_reason: "length" },
    { truncated: 0 },
  ];
  const { scores } = await run(marks.map((mark) => ({ response: "We have 4 and", answer: 4, ...mark })));
  expect(scores.map(({ correct }) => correct)).toEqual([false, false, false, false, true]);
});

const WITH_CODE = [
  { id: "a", response: `${python("x = 1")}${python("y = x")}\\boxed{1}`, answer: 1 },
  { id: "b", response: `${python("x = 2")}${python("y = z")}\\boxed{1}`, answer: 1 },
  { id: "c", response: "\\boxed{1}", answer: 1 },
];
const RESULTS = [
  { trace: "a", code: "y = x", block: 2 },
  { trace: "a", code: "x = 1" },
  { trace: "b", code: "x = 2" },
  { trace: "b", code: "y = z", block: 2, ok: false, error: "NameError" },
];

test("Code Acc is of the traces that have code, and is not measured without results", async () => {
  const measured = await run(WITH_CODE, { executed: executed(RESULTS) });
  expect(measured.totals).toMatchObject({
    ans_acc: { value: 1 },
    code_acc: { value: 0.5, correct: 1, n: 2 },
    block_acc: { value: 0.75, correct: 3, n: 4 },
    without_code: 1,
  });
  expect(measured.scores.map(({ code_ok }) => code_ok)).toEqual([true, false, null]);

  const unmeasured = await run(WITH_CODE);
  expect(unmeasured.totals.code_acc).toBeNull();
  expect(unmeasured.page).toContain("not measured");

  const codeless = await run([WITH_CODE[2]], { executed: executed([]) });
  expect(codeless.totals.code_acc).toEqual({ value: null, low: null, high: null, correct: 0, n: 0 });
});

test.each([
  ["changed code", RESULTS.with(2, { trace: "b", code: "x = 3" }), /stale: block 1 of trace "b"/],
  ["a missing block", RESULTS.slice(0, 3), /1 result for trace "b", which has 2 code blocks/],
  ["code that is gone", [...RESULTS, { trace: "c", code: "x = 1" }], /1 result for trace "c"/],
])("results of %s are refused", async (_, results, message) => {
  await expect(run(WITH_CODE, { executed: executed(results) })).rejects.toThrow(message);
});

test("a bare program's answer is what it computed, never a number in it", async () => {
  const programs = ["ans = 2 * 3", "print(2 * 3)", "ans = 6 + x", "y = 6"];
  const records = programs.map((program) => ({ program, answer: 6 }));
  const outcomes = [{ value: "6.0", stdout: "3\n" }, { stdout: "6\n" }, { ok: false, stdout: "6\n" }, {}];
  const results = outcomes.map((outcome, index) => ({
    trace: String(index + 1),
    code: programs[index],
    ...outcome,
  }));
  const fields = { code: "program" };

  const { scores } = await run(records, { fields, executed: executed(results) });
  expect(scores.map(({ prediction, correct }) => [prediction, correct])).toEqual([
    ["6.0", true],
    ["6", true],
    [null, false],
    [null, false],
  ]);
  expect((await run(records, { fields })).totals).toMatchObject({
    ans_acc: { value: null, n: 0 },
    unscored: 4,
  });
});

test("a program's result comes before a number that introduces it, and after one that follows it", async () => {
  const responses = [
    `We need 2 steps.\n${python("f()")}`,
    `${python("f()")}So there are 7.`,
    `It is 7.\n${python("f()")}`,
  ];
  const outcomes = [
    { value: "6" },
    { value: "6" },
    { value: "(0.0, 1.0, 0.0, 1.0)", images: ["images/a.png"] },
  ];
  const { scores } = await run(
    responses.map((response) => ({ response, answer: 6 })),
    {
      executed: executed(
        outcomes.map((outcome, index) => ({ trace: String(index + 1), code: "f()", ...outcome })),
      ),
    },
  );
  expect(scores.map(({ prediction }) => prediction)).toEqual(["6", "7", "7"]);
});

test("a response that is only code is said to need executing", async () => {
  const { page } = await run([{ response: python("print(6)"), answer: 6 }]);
  expect(page).toContain("1 record (1) with code that may compute the answer; run execute");
});

test("an answer that is an option's index is not scored as a value", async () => {
  const { scores, page } = await run([
    { response: "\\boxed{B}", options: ["10", "12"], answer: 1 },
    { response: "\\boxed{B}", options: ["10", "1"], answer: 1 },
  ]);
  expect(scores.map(({ correct }) => correct)).toEqual([null, true]);
  expect(page).toContain("1 record (1) unscored: reference is no option");
});

test("options and parts come from the joined problems", async () => {
  const problems = file([
    {
      id: 1,
      options: [
        { letter: "A", value: "3" },
        { letter: "B", value: "4" },
      ],
      answer: "B",
      level: 2,
    },
    { id: 2, answer: "<1>5 cm</1><2>10 cm</2>", level: 10 },
  ]);
  const responses = [
    { id: 2, response: "The side is \\boxed{5}. Twice that is \\boxed{10}." },
    { id: 1, response: "\\boxed{4}" },
  ];
  const { totals } = await run(responses, { problems, by: "level" });
  expect(totals.topics.map(({ topic, ans_acc }) => [topic, ans_acc.value])).toEqual([
    ["2", 1],
    ["10", 1],
  ]);
});

test("the bundled samples are all right, and are called synthetic", async () => {
  const { totals, page } = await run([], { data: packagePath("examples/samples.jsonl") });
  expect(totals.ans_acc).toMatchObject({ value: 1, correct: 64, n: 64 });
  expect(page).toContain("samples (synthetic)");
});

test("users' text stays text in the report, and a huge box is only wrong", async () => {
  const markup = "<script>alert(1)</script>";
  const { page, scores } = await run(
    [
      { id: markup, response: `\\boxed{${markup}}`, answer: markup + "x", topic: markup, truncated: true },
      { response: `\\boxed{${"9".repeat(100_000)}}`, answer: 9 },
    ],
    { names: [markup] },
  );
  expect(page).not.toContain("<script");
  expect(page).toContain("&lt;script&gt;");
  expect(scores[1].correct).toBe(false);
});

test("faults in the input are the user's, and say what to do", async () => {
  const records = [{ response: "1", answer: 1, level: 1 }];
  const faults: [Partial<EvaluateOptions>, RegExp][] = [
    [{ data: [file(records), file(records)] }, /Two files .* "records".*--names/],
    [{ names: ["a", "b"] }, /--names has 2 values for 1 file/],
    [{ executed: [scratch(), scratch()] }, /--executed has 2 values for 1 file/],
    [{ executed: scratch() }, /results.jsonl does not exist.*stepscope execute/],
    [{ by: "grade" }, /--by grade.*"level"/],
    [{ data: file([{ solution: "1", answer: 1 }]) }, /no responses.*--field response=/],
  ];
  for (const [options, message] of faults) {
    const error = await run(records, options).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(String(error)).toMatch(message);
  }
});

test("someone else's report is not overwritten", async () => {
  const out = scratch();
  writeFileSync(join(out, "report.html"), "mine");
  await expect(run([{ response: "1", answer: 1 }], { out })).rejects.toThrow(/not written by Stepscope/);
});

test("the command prints a line for each file", async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => undefined);
  onTestFinished(() => log.mockRestore());
  const out = scratch();
  const files = ["base", "tuned"].map((name, index) =>
    file([{ text: `${index}`, answer: 1 }], join(scratch(), `${name}.jsonl`)),
  );
  const command = new Command();
  defineEvaluate(command, silent);
  await command.parseAsync(["--data", ...files, "--field", "response=text", "--out", out], { from: "user" });
  expect(log.mock.calls[0][0].split("\n")).toEqual([
    "File   Ans Acc          Code Acc",
    "base   0.0% (0 of 1)    not measured",
    "tuned  100.0% (1 of 1)  not measured",
    join(out, "report.html"),
  ]);
});

test("a problem that generate skipped is unscored, and synthetic problems are called so", async () => {
  const { scores, page } = await run([
    { id: "a", response: "\\boxed{1}", answer: 1, synthetic: "problem" },
    { id: "b", skipped: "too long for the model's context", answer: 1 },
  ]);
  expect(scores.map(({ correct, unscored }) => [correct, unscored])).toEqual([
    [true, null],
    [null, "skipped by generate"],
  ]);
  expect(page).toContain("1 response to synthetic problems");
});
