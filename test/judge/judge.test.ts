import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import sharp from "sharp";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { evaluate, type EvaluateOptions } from "../../src/evaluate/evaluate.js";
import { labelsOf } from "../../src/evaluate/labels.js";
import { digestOf } from "../../src/formats/digest.js";
import { TASKS } from "../../src/judge/prompts.js";
import { readReply } from "../../src/judge/replies.js";
import { readLines, scratch, writeLines } from "../support/files.js";
import { python } from "../support/scripted.js";
import { reply, send, serve } from "../support/server.js";

// Only one test looks at the charts, and drawing them would be most of the others' time.
const charts = vi.hoisted(() => ({ wanted: false }));
vi.mock("../../src/evaluate/charts.js", async (original) => {
  const { scoreFigures } = await original<typeof import("../../src/evaluate/charts.js")>();
  return { scoreFigures: (summary: never) => (charts.wanted ? scoreFigures(summary) : []) };
});

type Task = keyof typeof TASKS;
type Script = (task: Task, text: string) => string | number | undefined;

/** A scripted judge. A response that says `[n]` gets n of 5, n of the four points, and its rule from n = 3. */
async function judge(script: Script = () => undefined, model = "j") {
  const asked: { task: Task; text: string; images: number }[] = [];
  const { options, requests } = await serve((response, content) => {
    const parts = [content].flat() as (string | { text?: string })[];
    const text = parts.map((part) => (typeof part === "string" ? part : (part.text ?? ""))).join("");
    const task = (Object.keys(TASKS) as Task[]).find((name) => text.includes(TASKS[name]))!;
    asked.push({ task, text, images: parts.length - 1 });
    const n = Number(/\[(\d)\]/.exec(text)?.[1]);
    const usual = {
      rubric: { points: ["a", "b", "c", "d"], rules: ["r"] },
      answer: { correct: text.includes("equal sides") },
      textByRubric: { points: [1, 2, 3, 4].map((point) => point <= n), rules: [n >= 3] },
      text: { score: 4 - n },
      code: { score: n },
      textCode: { score: n + 1 },
    };
    const line = script(task, text) ?? JSON.stringify(usual[task]);
    return typeof line === "number" ? send(response, line, {}) : reply(response, line);
  });
  return { asked, requests, options: { ...options, model, retries: 0 } };
}

const RECORDS = [
  { answer: "4", response: `[4] \\boxed{4}\n${python("f([4])")}`, topic: "x", solution: "Add two and two." },
  { answer: "4", response: `[1] equal sides \\boxed{5}\n${python("f([1])")}`, topic: "x" },
  { answer: "isosceles triangle", response: "[3] \\boxed{\\text{two equal sides}}", topic: "y" },
  { answer: "isosceles triangle", response: "[2] \\boxed{\\text{a square}}", topic: "y" },
  { answer: "4", response: "", topic: "y" },
  { response: "No reference." },
].map((record, index) => ({ question: `Problem ${index}`, ...record }));

async function run(options: Partial<EvaluateOptions>, records: object[] = RECORDS) {
  const settings = { data: writeLines(records), out: scratch(), ...options };
  const notes: string[] = [];
  const result = await evaluate(settings, { note: (note) => notes.push(note), task: () => () => {} });
  return { ...result, out: settings.out, notes: notes.join("\n"), totals: result.summary.files[0].judged[0] };
}

test("Table 1: exact answers by rule, open ones by the judge, and each score over its own records", async () => {
  const executed = scratch();
  const png = sharp({ create: { width: 2, height: 2, channels: 3, background: "red" } });
  await png.toFile(join(executed, "f.png"));
  const result = { step: 1, block: 1, stdout: "", value: null };
  const results = [
    { ...result, trace: "1", source: digestOf("f([4])"), ok: true, error: null, images: ["f.png"] },
    { ...result, trace: "2", source: digestOf("f([1])"), ok: false, error: "NameError", images: [] },
  ];
  writeLines(results, join(executed, "results.jsonl"));
  const { asked, options } = await judge();
  charts.wanted = true;
  const { totals, scores, out, report } = await run({ judge: `j@${options.endpoint}`, executed, sheet: 5 });
  charts.wanted = false;

  expect(scores.map(({ judged }) => judged?.j)).toEqual([
    { ans_acc: 1, text: 1, code: 0.8, text_code: 1 },
    { ans_acc: 0, text: 0.125, code: 0.2, text_code: 0.4 },
    { ans_acc: 1, accepted: 1, text: 0.875 },
    { ans_acc: 0, accepted: 0, text: 0.25 },
    { ans_acc: 0, text: 0 },
    undefined,
  ]);
  expect(scores[2].correct).toBe(false);
  expect(totals).toMatchObject({
    ans_acc: { value: 0.4, n: 5 },
    text: { value: 0.45, n: 5 },
    code_acc: { value: 0.5 },
    code: { value: 0.5, n: 2 },
    text_code: { value: 0.7, n: 2 },
    average: expect.closeTo(0.51, 12),
    topics: [
      { topic: "x", text: { value: 0.5625 } },
      { topic: "y", text: { value: 0.375 }, average: null },
      { topic: null },
    ],
  });
  const codes = asked.filter(({ task }) => task === "code").sort((a, b) => a.images - b.images);
  expect(codes).toMatchObject([{ images: 0, text: expect.stringContaining("NameError") }, { images: 1 }]);
  expect(
    asked.filter(({ task, text }) => task === "rubric" && text.includes("Add two and two")),
  ).toHaveLength(1);
  expect(readLines(join(out, "rubrics.jsonl")).map((line) => line.from_solution)).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect(readFileSync(report, "utf8")).toContain("Model-labelled by j");
  expect(readFileSync(join(out, "figures/judged-1.svg"), "utf8")).toContain("Model-labelled by j");
  expect(readFileSync(join(out, "sheet.html"), "utf8").match(/<img/g)).toHaveLength(1);
  expect(labelsOf(scores[2], "j")).toEqual({
    trace: "3",
    correct: false,
    judged_ans_acc: true,
    judged_text: true,
  });
});

test("Tables 2 and 3: with and without the rubric, and between two judges who mark by the first one's", async () => {
  const first = await judge();
  const second = await judge(
    (task, text) => (task === "code" ? `{"score": ${text.includes("[4]") ? 0 : 5}}` : undefined),
    "k",
  );
  const { totals, summary } = await run({ judge: [first.options, second.options], compareRules: true });
  // scipy.stats of Ans Acc [1, 0, 1, 0, 0] with Text [1, .125, .875, .25, 0], and without the rubric [0, .6, .2, .4, 0].
  const close = (pearson: number, spearman: number) => ({
    n: 5,
    pearson: expect.closeTo(pearson, 9),
    spearman: expect.closeTo(spearman, 9),
  });
  expect(totals.correlations).toMatchObject({
    with_rules: { text: close(0.976221039927, 0.866025403784) },
    without_rules: { text: close(-0.49009802941, -0.444261658319) },
  });
  expect(summary.judge_agreement).toMatchObject([
    {
      judges: ["j", "k"],
      text: { spearman: 1, n: 5 },
      code: { spearman: -1, kappa: -1 },
      accepted: { n: 2 },
    },
  ]);
  expect(second.asked.filter(({ task }) => task === "rubric")).toEqual([]);
  const blind = first.asked.filter(
    ({ task, text }) => task !== "rubric" && task !== "answer" && !text.includes("<points>"),
  );
  expect(blind).toHaveLength(4 + 2 + 2);
});

test("Table 4 pairs the problems that both files have", async () => {
  const fileOf = (marks: number[]) =>
    writeLines(
      marks.map((n, index) => ({ question: `Q${index}`, answer: "4", response: `[${n}] \\boxed{${n}}` })),
    );
  const data = [fileOf([4, 4, 4, 2, 4, 4, 4, 4, 0]), fileOf([4, 2, 3, 4, 0, 1, 4, 3])];
  const { options } = await judge();
  const { summary } = await run({
    data,
    names: ["a", "b"],
    methods: ["interleaved", "text-only"],
    judge: options,
  });
  // scipy.stats.ttest_rel(...).confidence_interval()
  const difference = { value: 0.5, low: expect.closeTo(-0.131972414137, 9), high: 1 };
  expect(summary.code_ablations).toMatchObject([
    { model_labelled_by: null, problems: 8, means: { with_code: 7 / 8, without_code: 3 / 8 }, difference },
    { model_labelled_by: "j", measure: "ans_acc", difference },
    { measure: "text", means: { with_code: 7.25 / 8, without_code: 5.125 / 8 } },
    { measure: "average", means: { with_code: 14.25 / 16, without_code: 8.125 / 16 } },
  ]);
});

test.each([
  ["prose", "I would say four.", 4],
  ["too few marks", '{"points": [true], "rules": [true]}', 4],
  ["a refusal", 400, 4],
  ["a server fault", 500, 1],
])("%s is a counted missing score and no zero, and only it is asked for again", async (_, line, tries) => {
  let isMended = false;
  const { asked, options } = await judge((task, text) =>
    !isMended && task === "textByRubric" && text.includes("[4]") ? line : undefined,
  );
  const first = await run({ judge: options });
  expect(first.scores[0].judged?.j).toMatchObject({
    text: null,
    code: 0.8,
    missing: { text: expect.any(String) },
  });
  expect(first.totals.text).toMatchObject({ value: 1.25 / 4, n: 4, missing: 1 });
  expect(first.totals.correlations.with_rules.text.n).toBe(4);
  expect(first.notes).toMatch(/1 record \(1\) with a score missing from j/);
  expect(asked.splice(0)).toHaveLength(4 + 2 + 2 + 2 + 3 + tries);
  isMended = true;
  expect((await run({ judge: options, out: first.out })).totals.text).toMatchObject({
    value: 0.45,
    missing: 0,
  });
  expect(asked).toHaveLength(1);
});

test("a failed rubric or verdict leaves out what rests on it, and a score beyond the scale is none", async () => {
  const { options } = await judge((task, text) => {
    if (task === "code") return '{"score": 7}';
    return task === "answer" || (task === "rubric" && text.includes("Problem 0")) ? "{}" : undefined;
  });
  const { totals, scores, notes } = await run({ judge: options });
  expect(scores[0].judged?.j).toMatchObject({ ans_acc: 1, text: null, code: null, text_code: null });
  expect(totals).toMatchObject({ ans_acc: { n: 3, missing: 2 }, code: { value: null, missing: 2 } });
  expect(notes).toMatch(/Ans Acc may be too high/);
});

test("a server that is down or refuses the key stops the run, and the key is written nowhere", async () => {
  const many = Array.from({ length: 40 }, (_, index) => ({ ...RECORDS[0], question: `Q${index}` }));
  const down = await judge(() => 503);
  await expect(run({ judge: down.options }, many)).rejects.toThrow(/The judge j: .*run the command again/);
  expect(down.asked.length).toBeLessThan(20);
  await expect(run({ judge: (await judge(() => 401)).options })).rejects.toThrow(/refused the key/);

  vi.stubEnv("JUDGE_KEY", "sk-secret");
  const { options, requests } = await judge();
  const file = join(scratch(), "judge.yaml");
  writeFileSync(
    file,
    JSON.stringify({ ...options, apiKeyEnv: "JUDGE_KEY", jsonSchema: true, extraBody: { k: "sk-secret" } }),
  );
  const { out } = await run({ judge: file });
  vi.unstubAllEnvs();
  expect(requests[0]).toMatchObject({
    headers: { authorization: "Bearer sk-secret" },
    body: { temperature: 0, response_format: { json_schema: { schema: { required: ["points", "rules"] } } } },
  });
  for (const name of ["judge-replies.jsonl", "summary.json", "scores.jsonl", "report.html"])
    expect(readFileSync(join(out, name), "utf8")).not.toContain("sk-secret");
});

test("a two-path answer that the rules reject and the judge accepts is FN", async () => {
  const runs = [{ key: "", source: digestOf("f([1])"), ok: true, stdout: "5", value: null, error: null }];
  const records = ["equal sides", "other"].map((words) => ({
    question: words === "other" ? "A" : "B",
    answer: "4",
    response: `Reasoning: The answer is 5.\nProgram:\n${python("f([1])")}\nReview: ${words} \\boxed{5}`,
    generation: { user: "", method: "self-dual", runs },
  }));
  const { summary, totals } = await run({ judge: (await judge()).options }, records);
  expect(summary.files[0].paths?.counts).toMatchObject({ FN: 1, CE: 1 });
  expect(totals.ans_acc.value).toBe(0);
});

test.each([
  ['```json\n{"reason": "a {set}", "score": 3}\n```\nSo {3}.', { reason: "a {set}", score: 3 }],
  ['It claims {"score": 5}, but: {"score": 1}', { score: 1 }],
  [
    String.raw`{"reason": "\frac{1}{2} \sqrt2 \\pi \"x\"", "score": 2}`,
    { reason: String.raw`\frac{1}{2} \sqrt2 \pi "x"`, score: 2 },
  ],
  ['<think>{"score": 5}</think> Unsure.', undefined],
  ['<think>Perhaps {"score": 5}', undefined],
])("the reply %j", (text, expected) => {
  const read = () => readReply(text, z.object({ reason: z.string().optional(), score: z.int() }));
  if (expected) expect(read()).toEqual(expected);
  else expect(read).toThrow(/no JSON object/);
});

test("the sheet is stratified, blind and never replaced", async () => {
  const records = Array.from({ length: 40 }, (_, index) => ({
    question: `Q${index} ${index < 30 ? "plane" : "solid"}`,
    topic: index < 30 ? "plane" : "solid",
    answer: index % 2 ? "4" : "a kite",
    response: "=1+1 <script>",
    model: "secret-model",
  }));
  const { out } = await run({ sheet: 8, names: "secret-file" }, records);
  const path = join(out, "sheet.csv");
  const [text, page] = [path, join(out, "sheet.html")].map((file) => readFileSync(file, "utf8"));
  const rows = parse<Record<string, string>>(text, { columns: true, bom: true });
  const strata = rows.map(({ question, reference }) => `${question.split(" ")[1]} ${reference}`);
  expect(strata.toSorted()).toEqual([
    ...Array(3).fill("plane 4"),
    ...Array(3).fill("plane a kite"),
    "solid 4",
    "solid a kite",
  ]);
  expect(rows[0]).toMatchObject({ response: "'=1+1 <script>", text_score: "" });
  expect(text + page).not.toContain("secret");
  expect(page).not.toContain("<script");

  writeFileSync(path, text.replace(",,,,", ",5,,,"));
  await run({ sheet: 8, names: "secret-file", out }, records);
  await expect(run({ sheet: 9, out }, records)).rejects.toThrow(/may hold scores/);
  expect(readFileSync(path, "utf8")).toContain(",5,,,");
});

test("a scored sheet is read back as a spreadsheet saves it, and a faulty one is refused before the judge is paid", async () => {
  const { out } = await run({ sheet: 5 });
  const rows = parse<Record<string, string>>(readFileSync(join(out, "sheet.csv")), {
    columns: true,
    bom: true,
  });
  const items = rows.toSorted((a, b) => a.question.localeCompare(b.question)).map(({ item }) => item);
  const sheet = (...lines: string[]) => {
    const path = join(scratch(), "scored.csv");
    writeFileSync(path, `\uFEFFItem;Text Score;answer_score;notes\r\n${lines.join("\r\n")}\r\n;;;\r\n`);
    return path;
  };
  const { options, asked } = await judge();
  for (const [lines, message] of [
    [[`${items[0]};6;;`], /line 2: text_score is "6"/],
    [[`${items[0]};4/5;;`], /from 0 to 5/],
    [[`${items[0]};4;;`, `${items[0]};3;;`], /listed twice/],
    [["item-0;4;;"], /none of these records/],
    [[`${items[0]};;;later`], /has no scores/],
  ] as const) {
    await expect(run({ judge: options, ratings: sheet(...lines) })).rejects.toThrow(message);
  }
  expect(asked).toEqual([]);

  const marks = ["5;5;", "3;0;hard", "3,5;;", "0;0;", "0;n/a;"];
  const { summary } = await run({
    judge: options,
    ratings: sheet(...items.map((item, i) => `${item};${marks[i]}`).reverse()),
  });
  // scipy.stats.spearmanr and sklearn's cohen_kappa_score, of [5, 3, 3.5, 0, 0] and Text.
  expect(summary.rater_agreement).toMatchObject([
    {
      rater: "scored.csv",
      text: {
        n: 5,
        spearman: expect.closeTo(0.820782681668, 9),
        same_verdict: 0.8,
        kappa: expect.closeTo(0.615384615385, 9),
      },
      ans_acc: { n: 3, spearman: 1 },
      code: { n: 0, spearman: null },
    },
  ]);
});
