import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { InputError } from "../../src/errors.js";
import { readTraces } from "../../src/traces/records.js";
import { findSpans } from "../../src/traces/sites.js";
import { save, scratch } from "./scratch.js";

type Fields = Record<string, string>;

const read = (records: object[], fields?: Fields) => readTraces(save("a.jsonl", records), { fields });
const user = { role: "user", content: "Q" };
const reply = { role: "assistant", content: "R" };

describe("fields", () => {
  it.each<[object, object, Fields?]>([
    [
      { Problem: "Q", "Ground Truth": 4, topic: "t" },
      { question: "Q", answer: "4", labels: { topic: "t" } },
    ],
    [
      { problem: "Q", question: "Q\n", response: [" R\n"] },
      { question: "Q", response: " R\n" },
    ],
    [
      { question: "Q", solution: "S", system: "linux" },
      { question: "Q", labels: { solution: "S", system: "linux" } },
    ],
    [{ question: "Q", solution: "S" }, { question: "Q", response: "S" }, { response: "solution" }],
    [
      { question: "Q", prompt: "Solve: Q", note: null },
      { question: "Q", labels: { prompt: "Solve: Q" } },
    ],
    [
      { ID: "c-1", Body: "Ann has 3.", Question: "How many?" },
      { trace: "c-1", question: "Ann has 3. How many?" },
    ],
    [
      { question: "Q", response: ["Step 1: a", "Step 2: b"] },
      { question: "Q", response: "Step 1: a\nStep 2: b" },
    ],
    [
      { question: "Q", response: "" },
      { question: "Q", response: "" },
    ],
    [
      { messages: [{ role: "system", content: "S" }, user, reply] },
      { system: "S", question: "Q", response: "R" },
    ],
    [{ messages: [user] }, { question: "Q" }],
    [
      { prompt: [user], completion: [reply] },
      { question: "Q", response: "R" },
    ],
    [
      {
        system: "S",
        conversations: [
          { from: "human", value: "Q" },
          { from: "gpt", value: "R" },
        ],
      },
      { system: "S", question: "Q", response: "R" },
    ],
    [
      {
        messages: [
          {
            role: "user",
            content: [
              { type: "image", image: "a.png" },
              { type: "text", text: "Q" },
            ],
          },
        ],
      },
      { question: "<image>Q", images: [join(scratch, "a.png")] },
    ],
    [
      { question: "Q", big: { text: "R", ok: true } },
      { question: "Q", response: "R", labels: { big: { ok: true } } },
      { response: "big.text" },
    ],
    [
      { question: "Q", choices: ["A. 1", "(B) 2"] },
      { question: "Q", options: ["1", "2"] },
    ],
    [
      { question: "Q", choices: ["A:B", "B:C"] },
      { question: "Q", options: ["A:B", "B:C"] },
    ],
    [
      { question: "Q", options: { B: 2, A: 1 } },
      { question: "Q", options: ["1", "2"] },
    ],
    [{ question: "Q", options: "fast" }, { question: "Q", labels: { options: "fast" } }, { options: "" }],
  ])("reads %j", async (record, expected, fields) => {
    const blank = { trace: "1", group: expect.any(String), options: [], images: [], labels: {} };
    expect(await read([record], fields)).toStrictEqual([{ ...blank, ...expected }]);
  });

  it.each<[object, RegExp, Fields?]>([
    [{ problem: "P", question: "Q" }, /line 1: "problem" and "question" could both be the question/],
    [{ question: "Q", response: ["a", "b"] }, /list of 2 items.*--field response=response\.0/],
    [{ question: "Q", response: ["Step 1: a", "Step 1: b"] }, /list of 2 items/],
    [{ messages: [user, reply, reply] }, /2 assistant turns.*--field response=messages\.2\.content/],
    [{ messages: [user, reply, user] }, /2 user turns/],
    [{ messages: [user, { ...reply, reasoning_content: "Hm" }] }, /reasoning_content, which would be lost/],
    [{ messages: [user, reply, { role: "tool", content: "4" }] }, /a turn by "tool"/],
    [{ task: "Q", response: "R" }, /question is missing or empty.*task, response/],
    [{ question: "Q" }, /response=out: no record/, { response: "out" }],
    [{ question: "Q" }, /cannot set "reply"/, { reply: "question" }],
    [{ question: "Q", code: "```python\nx = 1\n```" }, /Use --field response=code/, { code: "code" }],
    [{ question: "Q", options: { F: 1, G: 2 } }, /lettered F, G/],
    [{ question: "Q", id: 2 ** 60 }, /Put it in quotes/],
  ])("refuses %j", async (record, message, fields) => {
    const reading = read([record], fields);
    await expect(reading).rejects.toThrow(InputError);
    await expect(reading).rejects.toThrow(message);
  });

  it("reads a bare program as one block, even if it holds a fence", async () => {
    const program = 's = """\n```\n"""\nf(s)';
    const [{ response = "" }] = await read([{ question: "Q", program: [program] }], { code: "program" });
    expect(findSpans(response).blocks.map((block) => block.source)).toEqual([program]);
  });

  it("returns a line of settings without a response, to be counted as skipped", async () => {
    const traces = await read([{ prompt: "Examples" }, { question: "Q", response: "R" }]);
    expect(traces.map(({ question, response }) => [question, response])).toEqual([
      ["", undefined],
      ["Q", "R"],
    ]);
  });
});

describe("names and groups", () => {
  it("gives repeats and records without an id names that no other record has", async () => {
    const traces = await read(
      [7, "7", "7#2", 7, undefined, 5, undefined].map((id) => ({ id, question: "Q" })),
    );
    expect(traces.map(({ trace }) => trace)).toEqual(["7", "7#3", "7#2", "7#4", "row-5", "5", "row-7"]);
  });

  it("groups by the question and what the images hold, across files", async () => {
    save("x/1.png", "circle");
    save("y/1.png", "square");
    save("y/2.png", "circle");
    const [circle] = await readTraces(save("x/a.jsonl", [{ question: "Find x.", image: "1.png" }]));
    const others = await readTraces(
      save("y/a.jsonl", [
        { question: "<image>\r\nFind  x.", images: ["2.png"] },
        { question: "Find x.", image: "1.png" },
        { question: "Find y.", image: "2.png" },
      ]),
    );
    expect(others.map(({ group }) => group === circle.group)).toEqual([true, false, false]);
  });
});

describe("formats", () => {
  it("reads the same traces from CSV as from JSON", async () => {
    const csv = [
      "id,question,response,answer,options,correct,level,badge,topic",
      `1.10,42,"Step 1: a\nb",1.50,"['it\\'s', ""b""]",TRUE,1.0,007, algebra`,
      `2,Q,"[""Step 1: a"", ""Step 2: b""]",,,False,,12,`,
    ];
    const first = {
      id: "1.10",
      question: "42",
      response: "Step 1: a\nb",
      answer: "1.50",
      options: ["it's", "b"],
    };
    const fromJson = await read([
      { ...first, correct: true, level: 1, badge: "007", topic: "algebra" },
      {
        id: 2,
        question: "Q",
        response: ["Step 1: a", "Step 2: b"],
        correct: false,
        level: null,
        badge: "12",
      },
    ]);
    expect(await readTraces(save("a.csv", csv.join("\n")))).toStrictEqual(fromJson);
  });

  it("reads Parquet with interleaved text and embedded images", async () => {
    vi.stubEnv("XDG_CACHE_HOME", scratch);
    onTestFinished(() => void vi.unstubAllEnvs());
    const picture = Buffer.from("\x89PNG\xff\x00", "latin1");
    const [trace] = await readTraces(fileURLToPath(new URL("fixtures/interleaved.parquet", import.meta.url)));
    expect(trace).toMatchObject({
      trace: String(2n ** 60n + 1n),
      question: "Find the marked angle.\n<image>",
      options: ["30°", "45°"],
    });
    expect(trace.labels).toStrictEqual({
      solution_images: [
        { bytes: `sha256:${createHash("sha256").update(picture).digest("hex")}`, path: null },
      ],
      level: 3,
      added: "2024-03-15T00:00:00.000Z",
    });
    expect(trace.images.map((path) => readFileSync(path))).toEqual([picture]);
  });
});

describe("--problems", () => {
  const problems = [
    {
      id: "1",
      question: "One",
      answer: "1",
      image: "1.png",
      response: "Reference",
      topic: "a",
      by: "author",
    },
    { id: "2", question: "Two" },
  ];
  const joined = (records: object[], options = {}, table: object[] = problems) =>
    readTraces(save("runs/a.jsonl", records), { problems: save("set/p.jsonl", table), ...options });

  it("joins on id, finds images beside the problems, and never takes their responses", async () => {
    const [two, one] = await joined([
      { id: 2, response: "R" },
      { id: 1, by: "model" },
    ]);
    expect(two).toMatchObject({ question: "Two", response: "R" });
    expect(one).toMatchObject({
      answer: "1",
      images: [join(scratch, "set/1.png")],
      labels: { topic: "a", by: "model" },
    });
    expect(one.response).toBeUndefined();
  });

  it("takes another id field and another root for images", async () => {
    const [one] = await joined([{ key: 1 }], { fields: { id: "key" }, imageRoot: scratch });
    expect(one.images).toEqual([join(scratch, "1.png")]);
  });

  it.each<[object, RegExp, object[]?]>([
    [{ id: 3 }, /no problem in .*p\.jsonl has the id "3"/],
    [{ response: "R" }, /a\.jsonl, line 1: this record has no id/],
    [{ id: 1, question: "Two" }, /the question differs/],
    [{ id: 1, answer: "5" }, /the answer "5" differs/],
    [{ id: 2 }, /line 3: another problem has the id "2"/, [...problems, { id: 2, question: "Three" }]],
  ])("refuses %j", async (record, message, table) => {
    await expect(joined([record], {}, table)).rejects.toThrow(message);
  });
});
