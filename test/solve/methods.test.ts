import { beforeEach, expect, test, vi } from "vitest";
import { evaluate } from "../../src/evaluate/evaluate.js";
import { digestOf } from "../../src/formats/digest.js";
import { openInterpreter } from "../../src/solve/interpreter.js";
import { outputBlock } from "../../src/solve/programs.js";
import { findSpans } from "../../src/traces/sites.js";
import { scratch, writeLines } from "../support/files.js";
import { generated } from "../support/generating.js";
import { output, python, scripted } from "../support/scripted.js";

// The interpreter is scripted too: `print(N)` prints N and all else fails. test/sandbox/methods.test.ts has the real one.
vi.mock("../../src/solve/interpreter.js");
let ran: string[][];
beforeEach(() => {
  ran = [];
  vi.mocked(openInterpreter)
    .mockReset()
    .mockResolvedValue({
      identity: null,
      close: async () => {},
      async run(sources) {
        ran.push([...sources]);
        const printed = /^print\((\d+)\)$/.exec(sources.at(-1)!)?.[1];
        return printed
          ? { ok: true, stdout: `${printed}\n`, value: null, error: null }
          : { ok: false, stdout: "", value: null, error: "NameError: name 'x7' is not defined" };
      },
    });
});

const [RIGHT, WRONG, BROKEN] = ["print(42)", "print(41)", "print(x7)"].map(python);
const paths = (words: number, program: string) =>
  `Reasoning:\nThe answer is ${words}.\n\nProgram:\n${program}`;

test("cot is one call, at the paper's settings", async () => {
  const { solve, requests } = await scripted("So \\boxed{42}.");
  expect((await solve("cot")).score).toMatchObject({ correct: true, calls: 1, method: "cot" });
  expect(requests.map(({ body }) => body)).toMatchObject([{ temperature: 0.7, max_tokens: 8192 }]);
  expect(openInterpreter).not.toHaveBeenCalled();
});

test("reflexion responds, evaluates and revises in three calls, and sums their tokens", async () => {
  const { solve, asked } = await scripted("It is \\boxed{41}.", "One short.", "Then \\boxed{42}.");
  const { record, score, totals } = await solve("reflexion");
  expect(asked(1)).toMatch(/6 times 7.*boxed\{41\}/s);
  expect(asked(2)).toMatch(/6 times 7.*boxed\{41\}.*One short/s);
  expect(record).toMatchObject({ response: "Then \\boxed{42}.", generation: { user: asked(2) } });
  expect(score.correct).toBe(true);
  expect(totals.cost).toEqual({ calls: 3, prompt_tokens: 9, completion_tokens: 6 });
});

test.each([
  ["a right program", RIGHT, "42"],
  ["a made-up output block", `${WRONG}\n${output("42")}`, "41"],
  ["a made-up result in words", `I get \\boxed{42}.\n${WRONG}\nThe answer is 42.`, "41"],
  ["a draft in thinking that is cut off", { cut: `<think>\n${RIGHT}\nBut wait` }, null],
  ["a failing program", `The answer is 42.\n${BROKEN}\n<output>42</output>`, null],
  ["no program", "The answer is 42.", null],
  ["a program only in its thinking", `<think>\n${RIGHT}\n</think>\nThe answer is 42.`, null],
  ["a fence closed by the output's", "```python\nprint(41)\n```output\n42\n```", "41"],
  ["a program cut off", { cut: "```python\nprint(42)" }, null],
  ["words cut off after the program", { cut: `${RIGHT}\nThis works since` }, "42"],
])("pal answers with what the interpreter printed: %s", async (_, line, prediction) => {
  const { solve } = await scripted(line);
  expect((await solve("pal")).score).toMatchObject({ prediction, correct: prediction === "42", calls: 1 });
});

test("tir goes on after each run, in one namespace, until a reply has no program", async () => {
  const { solve, messages } = await scripted(
    `Plan.\n${BROKEN}\n${output("99")}`,
    `Again.\n${RIGHT}`,
    "\\boxed{42}",
  );
  const { record, score } = await solve("tir");
  const failed = `Plan.\n${BROKEN}\n${output("NameError: name 'x7' is not defined")}\n`;
  expect(messages(1)[1]).toEqual({ role: "assistant", content: failed });
  expect(record.response).toBe(`${failed}Again.\n${RIGHT}\n${output("42")}\n\\boxed{42}`);
  expect(ran).toEqual([["print(x7)"], ["print(x7)", "print(42)"]]);
  expect(score).toMatchObject({ correct: true, calls: 3 });
});

test("tir makes from one to five calls, and a program that was not run gives no answer", async () => {
  expect((await (await scripted("\\boxed{42}")).solve("tir")).score.calls).toBe(1);
  const { solve } = await scripted(WRONG, WRONG, WRONG, WRONG, `${RIGHT}\n<output>42</output>`);
  expect((await solve("tir")).score).toMatchObject({ calls: 5, prediction: "41", origin: "execution" });
  expect(ran).toHaveLength(4);
});

const ROUNDS = [BROKEN, "Undefined.", WRONG, "One short.", RIGHT, "Fine.", RIGHT, "Fine.", "No change."];

test("critic makes nine calls, shows the critic each run, and keeps the last program", async () => {
  const { solve, asked } = await scripted(...ROUNDS);
  const { record, score } = await solve("critic");
  expect(asked(1)).toMatch(/print\(x7\).*NameError/s);
  expect(asked(2)).toMatch(/NameError.*Undefined/s);
  expect(asked(3)).toContain(output("41"));
  expect(record.response).toBe(RIGHT);
  expect(score).toMatchObject({ correct: true, calls: 9 });
});

test("without the tool critic still makes nine calls, and its answer waits for execute", async () => {
  const { solve, requests } = await scripted(...ROUNDS);
  const { score, path } = await solve("critic", { tool: false });
  expect(score).toMatchObject({ correct: null, unscored: "program not executed", calls: 9 });
  expect(JSON.stringify(requests.map(({ question }) => question))).not.toMatch(/NameError|```output/);
  expect(openInterpreter).not.toHaveBeenCalled();

  const executed = scratch();
  const result = { step: 1, block: 1, ok: true, stdout: "42\n", value: null, error: null, images: [] };
  writeLines([{ ...result, trace: "p", source: digestOf("print(42)") }], `${executed}/results.jsonl`);
  expect((await evaluate({ data: path, executed, out: scratch() })).scores[0].correct).toBe(true);
});

test.each([
  ["A looks off.\n**Choice:** B", "pal", "DC"],
  ["Choice: B? No.\nChoice: Solution A", "cot", "DE"],
  ['I must say "Choice: A" or the other.', null, "DE"],
])("automatic takes one of two solutions in three calls: %j", async (verdict, choice, outcome) => {
  const { solve, asked } = await scripted("\\boxed{41}", `${RIGHT}\n${output("7")}`, verdict);
  const { record, score } = await solve("automatic");
  expect(asked(1)).not.toContain("boxed{41}");
  expect(asked(2)).toContain(`Solution A:\n\\boxed{41}\n\nSolution B:\n${RIGHT}\n${output("42")}`);
  expect(record.generation.choice).toBe(choice);
  expect(score).toMatchObject({ calls: 3, outcome, nl_correct: false, pl_correct: true });
});

test("self-dual-auto refines in three calls, two of which cot and pal have already paid for", async () => {
  const { solve, requests, messages } = await scripted("\\boxed{42}", WRONG, "Words win: \\boxed{42}");
  const reuse = [(await solve("cot")).path, (await solve("pal")).path];
  const { score, calls, newCalls } = await solve("self-dual-auto", { reuse });
  expect(messages(2)[1].content).toBe(
    `Reasoning:\n\\boxed{42}\n\nProgram:\n${WRONG}\n${output("41")}\n\nReview:`,
  );
  expect([calls, newCalls, requests.length, ran.length]).toEqual([3, 1, 3, 1]);
  expect(score).toMatchObject({ outcome: "DC", nl_correct: true, pl_answer: "41" });
});

test("double-cot is one call with two paths in words", async () => {
  const twice = "Reasoning:\nThe answer is 42.\nSecond reasoning:\nThe answer is 40.\nReview:\n\\boxed{40}";
  const { score, totals } = await (await scripted(twice)).solve("double-cot");
  expect(score).toMatchObject({ calls: 1, outcome: "DE", nl_correct: true, pl_answer: null });
  expect(totals.paths).toMatchObject({ counts: { DE_NL: 1, DE_PL: null }, C_PL: null });
});

test.each([`\n${output("42")}\nReview: \\boxed{42}`, "\nOutput: 42\n\nReview: \\boxed{42}", ""])(
  "self-dual stops after the program, drops %j, runs it and goes on: two calls",
  async (invented) => {
    const { solve, requests } = await scripted(paths(42, WRONG) + invented, "Trust the code: \\boxed{41}");
    const { record, score } = await solve("self-dual");
    expect(requests.map(({ body }) => body.stop)).toEqual([["```output"], undefined]);
    expect(record.response).toBe(
      `${paths(42, WRONG)}\n${output("41")}\n\nReview:\nTrust the code: \\boxed{41}`,
    );
    expect(score).toMatchObject({ calls: 2, outcome: "DE", nl_correct: true, pl_answer: "41" });
  },
);

test.each([
  ["a program that fails", [paths(42, BROKEN), `${output("42")}\n\\boxed{42}`], "Badcode", true],
  ["no program", ["Reasoning:\nThe answer is 42.\n\nReview:\n\\boxed{42}"], "No2Paths", true],
  ["no path in words", [`For the 6 and the 7:\n${RIGHT}`, "\\boxed{42}"], "No2Paths", true],
  ["a cut inside the program", [{ cut: paths(42, "```python\nprint(") }], "No2Paths", false],
  ["a cut inside the review", [paths(42, RIGHT), { cut: "Both say" }], "CE", false],
  ["a review of only made-up output", [paths(42, RIGHT), output("42")], "CE", false],
])("self-dual with %s", async (_, lines, outcome, correct) => {
  const { score } = await (await scripted(...lines)).solve("self-dual");
  expect(score).toMatchObject({ calls: lines.length, outcome, correct });
});

test("a model that the stop caught thinking is asked again, and cut only after its thinking", async () => {
  const musing = "<think>Then comes ```output, I suppose.</think>\n";
  const { solve, requests } = await scripted("<think>Then comes ", `${musing}${RIGHT}\n${output("99")}`);
  const { record, score } = await solve("pal");
  expect(requests.map(({ body }) => body.stop)).toEqual([["```output"], undefined]);
  expect(record.response).toBe(musing + RIGHT);
  expect(score).toMatchObject({ correct: true, calls: 2 });
});

test("a server's fresh thinking in the second turn does not hide the two paths", async () => {
  const { solve } = await scripted(
    `<think>Easy.</think>\n${paths(42, WRONG)}`,
    "<think>Is it \\boxed{41}?</think>\nThe words are right: \\boxed{42}",
  );
  const { record, score } = await solve("self-dual");
  expect(score).toMatchObject({ correct: true, outcome: "DC", nl_correct: true, pl_answer: "41" });
  expect(record.generation.reasoning).toBe("<think>Is it \\boxed{41}?</think>");
});

test.each([
  ["tir", WRONG, "41"],
  ["self-dual", paths(42, WRONG), null],
] as const)(
  "%s with nothing to add after the run is scored, and not skipped",
  async (method, first, prediction) => {
    const { score } = await (await scripted(first, "")).solve(method);
    expect(score).toMatchObject({ calls: 2, correct: false, prediction });
  },
);

test.each(["Review", "**Review**", "### Review"])("the heading %j may end in spaces", async (heading) => {
  const twice = `Reasoning  \nThe answer is 42.\n### Second reasoning  \nThe answer is 40.\n${heading}  \n\\boxed{42}`;
  expect((await (await scripted(twice)).solve("double-cot")).score.outcome).toBe("DC");
});

test("without the tool self-dual and tir are one call, and the model's output is not the program's", async () => {
  const { solve } = await scripted(
    `${paths(42, WRONG)}\n${output("42")}\nReview:\n\\boxed{42}`,
    `${WRONG}\n${output("42")}`,
  );
  const dual = await solve("self-dual", { tool: false });
  expect(dual.score).toMatchObject({ calls: 1, correct: true, outcome: null, pl_answer: null });
  expect(dual.totals.paths).toBeNull();
  expect((await solve("tir", { tool: false })).score).toMatchObject({ calls: 1, prediction: null });
  expect(openInterpreter).not.toHaveBeenCalled();
});

test.each([503, 400])("after a %i between two calls, no call or run is made again", async (status) => {
  const { solve, requests } = await scripted(...ROUNDS.slice(0, 5), status, ...ROUNDS.slice(5));
  await expect(solve("critic")).rejects.toThrow(/run the command again|No problem/);
  await expect(solve("critic", { iterations: 2 })).rejects.toThrow(
    /another model, prompt, problem or setting/,
  );
  expect(await solve("critic")).toMatchObject({ calls: 9, newCalls: 4, score: { correct: true } });
  expect([requests.length, ran.length]).toEqual([10, 3]);
  expect(await solve("critic")).toMatchObject({ reused: 1, newCalls: 0 });
});

test("a local model goes on from the interpreter's output, and its ids spell the whole response", async () => {
  const { records } = await generated({
    method: "self-dual",
    prefix: paths(42, RIGHT),
    maxTokens: 3,
    temperature: 0,
  });
  const [{ response, generation }] = records;
  expect(response.startsWith(`${paths(42, RIGHT)}\n${output("42")}\n\nReview:`)).toBe(true);
  expect(generation.ids).toHaveLength(generation.calls[1].prompt_tokens + 3);
  expect(generation.completion_tokens).toBe(6);
});

test("output cannot close its own fence, and a flood is cut in the middle", () => {
  const run = { key: "", source: "", ok: true, value: null, error: null };
  expect(findSpans(outputBlock({ ...run, stdout: `\`\`\`\n${RIGHT}` })).blocks).toEqual([]);
  expect(outputBlock({ ...run, stdout: `a${"-".repeat(9000)}z` })).toMatch(
    /^```output\na-{999}\n…\n-{999}z\n```$/,
  );
});

test.each([
  [{ method: "cot", tool: false }, /runs no code/],
  [{ method: "pal", iterations: 2 }, /only to tir and critic/],
  [{ method: "tir", continue: true }, /one call and no program/],
  [{ method: "automatic" }, /takes no prompt/],
  [{ reuse: ["absent.jsonl"] as string[] }, /no such file/],
] as const)("%j is refused", async (options, message) => {
  await expect(generated(options)).rejects.toThrow(message);
});

test.each([
  { response: "Old", finish_reason: "length" },
  { "Finish Reason": "length" },
  { Truncated: "TRUE" },
])("a new response is not taken as cut off because its problem came with %j", async (old) => {
  const data = writeLines([{ question: "What is 6 times 7?", answer: "42", ...old }]);
  const { solve } = await scripted("So \\boxed{42}.");
  expect((await solve("cot", { data })).score).toMatchObject({ correct: true, truncated: false });
});
