import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import sharp from "sharp";
import { describe, expect, test, vi } from "vitest";
import { exportDataset } from "../../src/dataset/export.js";
import { parquet } from "../../src/dataset/parquet.js";
import { writeWhole } from "../../src/formats/writing.js";
import { readTraces } from "../../src/traces/records.js";
import { fixture, scratch, writeLines } from "../support/files.js";
import { python } from "../support/scripted.js";
import { reply, send, serve } from "../support/server.js";
import { dual } from "./responses.js";
import { scriptedBuild, solution, textOf } from "./scripted.js";

vi.mock("../../src/solve/interpreter.js", () => ({
  openInterpreter: async () => (await import("./scripted.js")).scriptedInterpreter,
}));

const [GOOD, BROKEN] = [solution("42"), solution("42", ["pass", "fail_here"])];

describe("geomathcode", () => {
  test("keeps, retries and rejects in every way, and counts each stage", async () => {
    const open = { answer: "an isosceles triangle" };
    const { build, asked } = await scriptedBuild("geomathcode", [
      { id: "first", lines: [GOOD] },
      { id: "barely", lines: [solution("42", ["pass"], "reach 2 4")] },
      { id: "accepted", ...open, lines: [solution("\\text{two sides are equal}", ["pass"], "accept")] },
      { id: "repaired", lines: [BROKEN, solution("42", ["fail_again"]), GOOD] },
      { id: "coded", lines: ["Step 1: So \\boxed{42}.", GOOD] },
      { id: "finished", lines: [{ cut: GOOD }, GOOD] },
      { id: "broken", lines: [BROKEN, BROKEN, BROKEN, GOOD] },
      { id: "codeless", lines: Array(3).fill(`<think>\n${python("pass")}\n</think>\\boxed{42}`) },
      { id: "endless", lines: Array(3).fill({ cut: GOOD }) },
      { id: "wrong", lines: [solution("41", ["pass"], "accept"), GOOD] },
      { id: "refused", ...open, lines: [solution("\\text{a square}"), GOOD] },
      { id: "silent", lines: [`Step 1: Draw.\n${python("pass")}`, GOOD] },
      { id: "weak", lines: [solution("42", ["pass"], "reach 2 3"), GOOD] },
      { id: "late", lines: [BROKEN, solution("41"), GOOD] },
    ]);
    const { outcomes, summary, read, ids } = await build();
    expect(
      Object.values(outcomes).map(({ id, status, rounds, reason }) => [id, status, rounds.length, reason]),
    ).toEqual([
      ["first", "kept", 1, undefined],
      ["barely", "kept", 1, undefined],
      ["accepted", "kept", 1, undefined],
      ["repaired", "kept", 3, undefined],
      ["coded", "kept", 2, undefined],
      ["finished", "kept", 2, undefined],
      ["broken", "rejected", 3, "its code fails"],
      ["codeless", "rejected", 3, "it has no code"],
      ["endless", "rejected", 3, "the token limit cut it off"],
      ["wrong", "rejected", 1, "its final answer is wrong"],
      ["refused", "rejected", 1, "its final answer is wrong"],
      ["silent", "rejected", 1, "it has no final answer"],
      ["weak", "rejected", 1, "its text scores under 3 of 5"],
      ["late", "rejected", 2, "its final answer is wrong"],
    ]);
    expect(summary.rounds).toEqual([
      { generated: 14, whole: 12, code: 7, answer: 4, text: 3 },
      { generated: 7, whole: 6, code: 3, answer: 2, text: 2 },
      { generated: 4, whole: 3, code: 1, answer: 1, text: 1 },
    ]);
    expect(summary.statuses).toEqual({ kept: 6, rejected: 8, undecided: 0, untried: 0, skipped: 0 });
    expect(summary.reasons.rejected).toMatchObject({ "its final answer is wrong": 3, "its code fails": 1 });
    expect(ids("train")).toEqual(["first", "barely", "accepted", "repaired", "coded", "finished"]);

    const prompts = asked("repaired").map(({ messages }) => textOf(messages[0]["content"]));
    expect(prompts[1]).toContain(BROKEN);
    expect(prompts[1]).toMatch(/block 2 failed: NameError: fail_here$/);
    expect(prompts[2]).toMatch(/block 1 failed: NameError: fail_again$/);
    expect(prompts[2]).not.toContain("fail_here");
    const [one, two] = asked("finished");
    expect(two).toEqual({ ...one, seed: expect.toSatisfy((seed) => seed !== one.seed) });
    expect(read("train")[3]).toEqual({
      id: "repaired",
      question: "Problem repaired?",
      answer: "42",
      model: "m",
      response: GOOD,
      build_scores: { round: 3, text: 1 },
    });
  });

  test("a larger pool only adds to train and to test, and another share moves no question", async () => {
    const cases = Array.from({ length: 24 }, (_, index) => ({ id: `p${index}`, lines: [GOOD] }));
    const { build } = await scriptedBuild("geomathcode", cases);
    const sets = async (options: object) => {
      const { ids } = await build(options);
      return [ids("train"), ids("test")];
    };
    const small = await sets({ pool: 12, testShare: 0.5 });
    const large = await sets({ testShare: 0.5 });
    expect(large.map(({ length }) => length)).toEqual([12, 12]);
    expect(large).toEqual(small.map((ids) => expect.arrayContaining(ids)));
    expect(await sets({ testShare: 0.25 })).toEqual(large);
  });

  test("shows the reference to the judge and never to the generator", async () => {
    const { build, generator, judge } = await scriptedBuild("geomathcode", [
      {
        id: "a",
        answer: "9731",
        solution: "Use the lemma.",
        truncated: true,
        lines: [solution("1", ["fail"]), solution("9731")],
      },
    ]);
    expect((await build()).summary.statuses.kept).toBe(1);
    for (const { question } of generator.requests) expect(question).not.toMatch(/9731|lemma/);
    expect(judge.requests[0].question).toMatch(/lemma.*9731/s);
  });

  test("reads MathCanvas's Parquet shards, shows their diagrams, and writes a folder that can be moved", async () => {
    vi.stubEnv("STEPSCOPE_CACHE", scratch());
    const cases = Array.from({ length: 10 }, (_, index) => ({ id: `p${index}`, lines: [solution("B")] }));
    const { build, asked, options } = await scriptedBuild("geomathcode", cases);
    const picture = (r: number) =>
      sharp({ create: { width: 2, height: 2, channels: 3, background: { r, g: 0, b: 0 } } })
        .png()
        .toBuffer();
    const parts = [{ type: "text", content: "text", index: "integer" }] as const;
    const columns = {
      id: "text",
      options: [{ letter: "text", value: "text" }],
      answer: "text",
      question_interleave: parts,
      solution_interleave: parts,
      question_images: [{ bytes: "bytes", path: "text" }],
      knowledge: "text",
    } as const;
    async function* rows(from: number) {
      for (let index = from; index < from + 5; index++) {
        const images = index < 4 ? [{ bytes: await picture(index) }] : [];
        yield [
          {
            id: `p${index}`,
            options: ["1", "2"].map((value, place) => ({ letter: "AB"[place], value })),
            answer: "B",
            question_interleave: [
              { type: "text", content: `Problem p${index}?` },
              ...images.map(() => ({ type: "image", index: 0 })),
            ],
            solution_interleave: [{ type: "text", content: "Use the lemma." }],
            question_images: images,
            knowledge: "Algebra",
          },
        ];
      }
    }
    const data = [0, 5].map((from) => join(dirname(options.data), `${from}.parquet`));
    for (const [index, path] of data.entries()) await writeWhole(path, parquet(columns, rows(5 * index)));

    const { summary } = await build({ data, balance: undefined, testShare: 0.25 });
    expect(summary.sets).toEqual({
      train: { problems: 6, with_diagram: 3, topics: { Algebra: 6 } },
      test: { problems: 2, with_diagram: 1, topics: { Algebra: 2 } },
      surplus: { problems: 2, with_diagram: 0, topics: { Algebra: 2 } },
    });
    expect(JSON.stringify(asked("p2"))).toContain((await picture(2)).toString("base64"));

    const moved = join(scratch(), "moved");
    renameSync(options.out, moved);
    const [first] = await readTraces(join(moved, "train.jsonl"));
    expect(first.images[0].startsWith(moved)).toBe(true);
    expect(readFileSync(first.images[0])).toEqual(await picture(Number(first.trace[1])));
    const { sft } = await exportDataset({
      data: join(moved, "train.jsonl"),
      format: "llamafactory",
      out: scratch(),
    });
    expect(JSON.parse(readFileSync(sft!.path, "utf8"))[0].messages).toEqual([
      { role: "user", content: `Problem ${first.trace}?\n<image>\n(A) 1\n(B) 2` },
      { role: "assistant", content: solution("B") },
    ]);

    const pooled = await build({ data, balance: undefined, pool: 4 });
    expect(pooled.summary.sets.train).toMatchObject({ problems: 4, with_diagram: 2 });
    vi.unstubAllEnvs();
  });
});

describe("self-dual", () => {
  const marked = (marks: string) => dual("42", "42", "42").replace("So ", `marks ${marks}. So `);

  test("keeps a right answer with a reward above 0.8, in up to three rounds, and gives RL the rest", async () => {
    const [good, wrong, lone] = [marked("9 7"), dual("42", "42", "41"), "So \\boxed{42}."];
    const { build, asked, judge } = await scriptedBuild("self-dual", [
      { id: "first", lines: [good] },
      { id: "rescued", lines: [dual("41", "40", "42")] },
      { id: "third", lines: [wrong, marked("8 8"), good] },
      { id: "second", lines: [lone, good] },
      { id: "finished", lines: [{ cut: good }, good] },
      { id: "wrong", lines: [wrong, wrong, wrong, good] },
      { id: "lone", lines: [lone, lone, lone, good] },
      { id: "untidy", lines: [marked("8 8"), marked("10 5"), marked("0 10"), good] },
      { id: "endless", lines: Array(3).fill({ cut: good }) },
      {
        id: "silent",
        lines: Array(3).fill(good.replace(/marks.*/, "Fine. Nothing is left to be said here.")),
      },
    ]);
    const { outcomes, summary, read, ids } = await build({ tool: false });
    expect(read("sft").map(({ id, build_scores }) => [id, build_scores])).toEqual([
      ["first", { round: 1, reward: 0.82 }],
      ["rescued", { round: 1, reward: 1 }],
      ["third", { round: 3, reward: 0.82 }],
      ["second", { round: 2, reward: 0.82 }],
      ["finished", { round: 2, reward: 0.82 }],
    ]);
    expect(ids("rl").map((id) => [id, outcomes[id].rounds.length, outcomes[id].reason])).toEqual([
      ["wrong", 3, "its final answer is wrong"],
      ["lone", 3, "it lacks an answer in words or a program"],
      ["untidy", 3, "its format reward is not above 0.8"],
      ["endless", 3, "the token limit cut it off"],
      ["silent", 3, "it has no final answer"],
    ]);
    expect(read("rl")[0]).toEqual({ id: "wrong", question: "Problem wrong?", answer: "42" });
    expect(summary.rounds[0]).toEqual({ generated: 10, whole: 8, paths: 6, answer: 3, format: 2 });
    expect(new Set(asked("wrong").map(({ seed }) => seed)).size).toBe(3);
    expect(new Set(asked("wrong").map(({ messages }) => JSON.stringify(messages))).size).toBe(1);
    expect(judge.requests.filter(({ question }) => question.includes("Problem wrong?"))).toEqual([]);
  });

  test("keeps the interpreter's output, and not the model's", async () => {
    const madeUp = dual("42", "42", "42").replace("output\n42", "output\n7");
    const { build } = await scriptedBuild("self-dual", [{ id: "a", lines: [madeUp, "So \\boxed{42}."] }]);
    expect((await build()).read("sft")[0].response).toBe(dual("42", "42", "42"));
  });

  test("gives RL the problems outside the pool, and a larger pool costs only what is new", async () => {
    const cases = [..."abcdef"].map((id, index) => ({ id, topic: index % 2, lines: [marked("9 9")] }));
    const { build } = await scriptedBuild("self-dual", cases);
    const small = await build({ tool: false, pool: 2 });
    expect(small.summary.sets.sft.topics).toEqual({ 0: 1, 1: 1 });
    expect([...small.ids("sft"), ...small.ids("rl")].sort()).toEqual([..."abcdef"]);
    expect(await build({ tool: false, pool: 5 })).toMatchObject({ newCalls: 3, newJudgeCalls: 3 });
  });
});

test("a fault of the generator or the judge rejects nothing, and the next run asks again", async () => {
  const { build, options } = await scriptedBuild("geomathcode", [
    { id: "fine", lines: [GOOD] },
    { id: "unanswered", lines: [400, GOOD] },
    { id: "unjudged", lines: [solution("42", ["pass"], "mumble")] },
  ]);
  const { outcomes, ids } = await build();
  expect(outcomes).toMatchObject({
    unanswered: { status: "undecided", set: null, reason: expect.stringContaining("400") },
    unjudged: {
      status: "undecided",
      set: null,
      reason: expect.stringContaining("no verdict"),
      rounds: [{ passed: ["whole", "code", "answer"] }],
    },
  });
  expect(ids("train")).toEqual(["fine"]);
  const able = await serve((response, question) =>
    reply(response, JSON.stringify({ points: [question.includes("<response>") || "a"], rules: [] })),
  );
  expect(await build({ judge: able.options })).toMatchObject({
    newCalls: 1,
    summary: { statuses: { kept: 3 } },
  });

  const down = await serve((response) => send(response, 500, {}));
  await expect(build({ judge: { ...down.options, retries: 0 } })).rejects.toThrow(
    /No problem .* was decided.*failed 1 times/,
  );
  expect(readFileSync(join(options.out, "train.jsonl"), "utf8")).toContain("unjudged");
});

test("a generator that goes down stops the run, which keeps its calls and writes no set", async () => {
  const { build, options } = await scriptedBuild("geomathcode", [{ id: "a", lines: [BROKEN, 503, GOOD] }]);
  await expect(build()).rejects.toThrow(/run the command again/);
  expect(() => readFileSync(join(options.out, "train.jsonl"))).toThrow();
  expect(await build()).toMatchObject({ newCalls: 1, summary: { statuses: { kept: 1 } } });
});

test("records that cannot be used are skipped, each with its reason, before any call", async () => {
  const secret = join(scratch(), "key.png");
  writeFileSync(secret, "not a picture");
  const { build, generator } = await scriptedBuild("geomathcode", [
    { id: "a", lines: [GOOD] },
    { id: "again", question: " Problem  a?", answer: "42.0", lines: [] },
    { id: "disputed", lines: [] },
    { id: "disputing", question: "Problem disputed?", answer: "41", lines: [] },
    { id: "blank", question: undefined, lines: [] },
    { id: "open", answer: "NaN", lines: [] },
    { id: "index", answer: "1", options: ["7", "8"], lines: [] },
    { id: "lost", images: ["lost.png"], lines: [] },
    { id: "key", images: [secret], lines: [] },
  ]);
  expect(Object.values((await build()).outcomes).map(({ reason }) => reason)).toEqual([
    undefined,
    "an earlier record has the same problem",
    "a later record has the same problem with another answer",
    "an earlier record has the same problem",
    "no question",
    "no reference answer",
    "reference is no option",
    expect.stringContaining("lost.png is missing"),
    expect.stringContaining("key.png is missing or no image"),
  ]);
  expect(generator.requests).toHaveLength(1);
});

test("a changed option takes nothing from the old solutions, which are not lost either", async () => {
  const other = solution("42", ["pass"], "Other.");
  const { build, options } = await scriptedBuild("geomathcode", [{ id: "a", lines: [GOOD, other] }]);
  await build();
  expect((await build({ temperature: 1 })).read("train")[0].response).toBe(other);
  const again = await build();
  expect([again.newCalls, again.newJudgeCalls, again.read("train")[0].response]).toEqual([0, 0, GOOD]);

  const { endpoint } = (await serve((response) => send(response, 404, {}))).options;
  await expect(build({ endpoint })).rejects.toThrow(/--endpoint-moved/);
  expect((await build({ endpoint, endpointMoved: true })).newCalls).toBe(0);
  await expect(build({ recipe: "self-dual", balance: undefined, testShare: undefined })).rejects.toThrow(
    /written by dataset build --recipe geomathcode/,
  );
  await expect(build({ data: join(options.out, "train.jsonl") })).rejects.toThrow(/its own input/);
  writeFileSync(join(options.out, "train.jsonl"), "edited");
  await expect(build()).rejects.toThrow(/train.jsonl has been changed/);
});

test("what could give no dataset is refused before any call, as is a second run or another's file", async () => {
  const { build, generator } = await scriptedBuild("geomathcode", [{ id: "a", lines: [GOOD] }]);
  await expect(build({ balance: undefined })).rejects.toThrow(
    /No usable problem has a diagram.*--no-balance/,
  );
  await expect(build({ temperature: 0 })).rejects.toThrow(/greedy rounds/);
  await expect(build({ tool: false })).rejects.toThrow(/must run the code/);
  await expect(build({ recipe: "self-dual" })).rejects.toThrow(/only to geomathcode/);
  await expect(build({ data: writeLines([{ question: "Why?" }]) })).rejects.toThrow(/no reference answer/);
  for (const name of ["test.jsonl", "calls.jsonl"])
    await expect(build({ out: dirname(writeLines([{}], join(scratch(), name))) })).rejects.toThrow(
      /not written by Stepscope/,
    );
  expect(generator.requests).toEqual([]);

  const { options } = await serve((response) => setTimeout(() => reply(response, GOOD), 1200));
  const results = await Promise.allSettled([build(options), build(options)]);
  expect(results.filter(({ status }) => status === "rejected")).toMatchObject([
    { reason: { message: expect.stringContaining("Another run") } },
  ]);
});

test("a local checkpoint generates, skips diagrams that it cannot see, and is not loaded for a finished run", async () => {
  const image = join(scratch(), "a.png");
  await sharp({ create: { width: 2, height: 2, channels: 3, background: "red" } }).toFile(image);
  const { build } = await scriptedBuild("self-dual", [
    { id: "a", lines: [] },
    { id: "b", images: [image], lines: [] },
  ]);
  const local = {
    model: fixture("checkpoints/qwen3"),
    endpoint: undefined,
    retries: undefined,
    maxTokens: 4,
    tool: false,
  };
  expect(await build({ ...local, device: "cpu" })).toMatchObject({
    newCalls: 3,
    outcomes: { a: { set: "rl" }, b: { reason: "the model cannot see its diagram" } },
  });
  expect((await build({ ...local, device: "cuda" })).newCalls).toBe(0);
});
