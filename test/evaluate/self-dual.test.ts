import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { evaluate } from "../../src/evaluate/evaluate.js";
import { hasTwoPaths } from "../../src/evaluate/paths.js";
import { shareOf } from "../../src/evaluate/shares.js";
import { majorityAtK, passAtK } from "../../src/evaluate/votes.js";
import { digestOf } from "../../src/formats/digest.js";
import { seededRandom } from "../../src/numerics/random.js";
import { scratch, writeLines } from "../support/files.js";
import { python } from "../support/scripted.js";

/** The reference is 1. A program's result is a number, or null for a failure. */
function dual(words: number | undefined, computed: number | null, final: number) {
  const run = {
    key: "",
    source: digestOf("f()"),
    ok: computed !== null,
    stdout: `${computed}`,
    value: null,
    error: null,
  };
  const first = words === undefined ? "" : `Reasoning:\nThe answer is ${words}.\n`;
  return {
    answer: "1",
    response: `${first}Program:\n${python("f()")}\nReview:\n\\boxed{${final}}`,
    generation: { user: "", method: "self-dual", runs: [run] },
  };
}

// Tables 2 and 8 of the paper: CC, CE, DC, DE; DC_NL, DE_NL, DC_PL, DE_PL; Badcode, No2Paths. Then Tables 4 and 3:
// SCR, DCR; C_NL, C_PL. Table 3 prints 27.65 for DeepSeek's Self-Dual-Auto, a misprint for 3/17. FN needs a judge.
const PAPER: [string, number[], number[]][] = [
  ["DeepSeek, Self-Dual", [77, 4, 6, 4, 5, 0, 1, 2, 4, 4], [95.4, 60, 50, 30]],
  ["DeepSeek, Self-Dual-Auto", [67, 1, 8, 9, 7, 0, 1, 2, 15, 0], [89.29, 47.06, 41.18, 17.65]],
  ["DeepSeek, Auto", [67, 1, 4, 13, 3, 4, 1, 2, 15, 0], [84.52, 23.53]],
  ["Gemma, Self-Dual", [67, 6, 8, 5, 8, 0, 0, 2, 4, 9], [93.75, 61.54, 61.54, 15.38]],
  ["Gemma, Self-Dual-Auto", [53, 4, 16, 13, 14, 1, 2, 4, 12, 0], [84.15, 55.17, 51.72, 20.69]],
  ["Gemma, Auto", [53, 4, 11, 18, 10, 5, 1, 5, 12, 0], [78.05, 37.93]],
];

test("responses with the counts of the paper's Tables 2 and 8 give its Tables 3 and 4", async () => {
  const data = PAPER.map(([, [CC, CE, , DE, DC_NL, DE_NL, DC_PL, DE_PL, bad, single]]) => {
    const kinds: [number, object][] = [
      [CC, dual(1, 1, 1)],
      [CE, dual(2, 2, 2)],
      [DC_NL, dual(1, 2, 1)],
      [DE_NL, dual(1, 2, 2)],
      [DC_PL, dual(2, 1, 1)],
      [DE_PL, dual(2, 1, 2)],
      [DE - DE_NL - DE_PL, dual(2, 3, 3)],
      [bad, dual(1, null, 1)],
      [single, dual(undefined, 1, 1)],
    ];
    const records = kinds.flatMap(([count, record]) => Array(count).fill(record));
    return writeLines(records.map((record, index) => ({ question: `Problem ${index}`, ...record })));
  });
  const out = scratch();
  const { summary, report } = await evaluate({ data, names: PAPER.map(([name]) => name), out });
  for (const [index, [, counts, ratios]] of PAPER.entries()) {
    const { SCR, DCR, C_NL, C_PL, counts: found } = summary.files[index].paths!;
    expect(Object.values(found)).toEqual([...counts.slice(0, 9), null, counts[9]]);
    const percents = [SCR, DCR, C_NL, C_PL].map((ratio) => Number((100 * ratio!.value!).toFixed(2)));
    expect(percents.slice(0, ratios.length)).toEqual(ratios);
  }
  expect(readFileSync(report, "utf8")).toMatch(/95\.4% \[88\.8, 98\.2\] \(83 of 87\)/);
  expect(readFileSync(join(out, "figures/outcomes.svg"), "utf8")).toContain("No2Paths");
});

test("a refinement that overturns two paths that agree is counted by its own answer", async () => {
  const data = writeLines(
    [dual(2, 2, 1), dual(1, 1, 2), dual(1, 1, 1)].map((record) => ({ question: "?", ...record })),
  );
  const { summary, report } = await evaluate({ data, out: scratch() });
  expect(readFileSync(report, "utf8")).toMatch(/1 record \(2\) in CE although both paths were right/);
  expect(summary.files[0].paths).toMatchObject({
    counts: { CC: 2, CE: 1 },
    overturned: { CC: 1, CE: 1 },
    DCR: { value: null },
  });
  await expect(evaluate({ data, methods: "pal", out: scratch() })).rejects.toThrow(/wrote with self-dual/);
});

test("an accuracy of only the records without a program says so", async () => {
  const data = writeLines(
    [python("f()"), "No idea."].map((response) => ({ question: "?", answer: "1", response })),
  );
  const { summary, report } = await evaluate({ data, methods: "pal", out: scratch() });
  expect(summary.files[0].ans_acc).toMatchObject({ value: 0, n: 1 });
  expect(readFileSync(report, "utf8")).toContain("no fair sample");
});

test.each([
  [`**Reasoning:** 6 * 7 = 42.\n### Program\n${python("print(42)")}`, true],
  [
    `Natural language based solution process:\nWe get 42.\nProgramming language based solution process:\n${python("f()")}`,
    true,
  ],
  [`The answer is 42.\n${python("f()")}`, true],
  [`We multiply 6 by 7.\n${python("f()")}`, false],
  [`Reasoning:\nProgram:\n${python("f()")}\nReview:\nReasoning: \\boxed{42}`, false],
  [`<think>Reasoning: the answer is 42.</think>\n${python("f()")}`, false],
  ["Reasoning:\nThe answer is 42.\nProgram:\nIt would print 42.", false],
  [`The answer is 42.\n${python("# to do\n\n  # print(42)")}`, false],
  [`The answer is 42.\n${python("# Multiply.\nprint(6 * 7)")}`, true],
])("the format check of %j", (response, expected) => {
  expect(hasTwoPaths(response)).toBe(expected);
});

test("pass@k and maj@k equal their means over every subset", () => {
  // 0 is right, null is no answer, and the rest are wrong.
  const samples = fc.array(fc.constantFrom(0, 0, 1, 1, 2, 3, null), { minLength: 1, maxLength: 9 });
  const check = (answers: (number | null)[]) => {
    const count = (among: (number | null)[], answer: number | null) =>
      among.filter((each) => each === answer).length;
    const wrong = [1, 2, 3].map((answer) => count(answers, answer));
    const votes = { right: count(answers, 0), wrong, blank: count(answers, null) };
    const subsets = Array.from({ length: 2 ** answers.length }, (_, bits) =>
      answers.filter((_, i) => (bits >> i) & 1),
    );
    const majorities = majorityAtK(votes, answers.length);
    for (let k = 1; k <= answers.length; k++) {
      const drawn = subsets.filter(({ length }) => length === k);
      const mean = (of: (subset: (number | null)[]) => number) =>
        drawn.reduce((sum, s) => sum + of(s), 0) / drawn.length;
      const wins = (subset: (number | null)[]) => {
        const tally = [0, 1, 2, 3].map((answer) => count(subset, answer));
        return tally[0] > 0 && tally[0] === Math.max(...tally) ? 1 / count(tally, tally[0]) : 0;
      };
      expect(passAtK(votes, k)).toBeCloseTo(
        mean((subset) => Number(subset.includes(0))),
        12,
      );
      expect(majorities[k]).toBeCloseTo(mean(wins), 12);
    }
  };
  fc.assert(fc.property(samples, check), { seed: 1 });
});

test("curves pool equal answers, and set CoT against PAL on the problems that both have", async () => {
  const cot = { a: ["1", "1/2", "0.5"], b: ["1", "1", "1"], c: ["1", "1", "1"] };
  const pal = { a: ["2", "2", "2"], b: ["1", "2", "2"] };
  const fileOf = (method: string, answers: Record<string, string[]>) =>
    writeLines(
      Object.entries(answers).flatMap(([question, samples]) =>
        samples.map((answer) => {
          const { generation } = dual(1, Number(answer), 1);
          const response = method === "cot" ? `\\boxed{${answer}}` : python("f()");
          return { question, answer: "1", response, generation: { ...generation, method } };
        }),
      ),
    );
  const out = scratch();
  const { summary } = await evaluate({
    data: [fileOf("cot", cot), fileOf("pal", pal)],
    names: ["w", "p"],
    out,
  });
  const values = (points: { value: number | null }[]) => points.map(({ value }) => value);
  const close = (...expected: number[]) => expected.map((value) => expect.closeTo(value, 12));
  const [{ curves, ans_acc }] = summary.files;
  expect(values(curves!.pass_at_k)).toEqual(close(7 / 9, 8 / 9, 1));
  expect(values(curves!.maj_at_k)).toEqual(close(7 / 9, 7 / 9, 2 / 3));
  expect(curves!.pass_at_k[0].low).toBeCloseTo(ans_acc.low!, 12);
  const [{ curves: both }] = summary.complementarity;
  expect(values(both.union)).toEqual(close(2 / 3, 5 / 6, 1));
  expect(values(both.intersection)).toEqual(close(1 / 6, 1 / 3, 1 / 2));
  expect(values(both.symmetric_difference)).toEqual(close(1 / 2, 1 / 2, 1 / 2));
  for (const name of ["samples", "complementarity"])
    expect(existsSync(join(out, `figures/${name}.png`))).toBe(true);
});

test("with one sample a problem the interval is Wilson's, and copies of a sample do not narrow it", () => {
  // scipy.stats.binomtest(k, 20).proportion_ci(method="wilson")
  for (const [k, low, high] of [
    [0, 0.0, 0.161125158053],
    [7, 0.181191824101, 0.567145723315],
    [20, 0.838874841947, 1.0],
  ]) {
    for (const n of [1, 8]) {
      const share = shareOf(Array.from({ length: 20 }, (_, index) => ({ sum: index < k ? n : 0, n })));
      expect([share.low, share.high]).toEqual([expect.closeTo(low, 9), expect.closeTo(high, 9)]);
    }
  }
});

test("with eight samples of problems that differ in difficulty, the interval covers the truth about 95 times in 100", () => {
  const random = seededRandom("coverage");
  const covered = Array.from({ length: 2000 }, () => {
    const problems = Array.from({ length: 30 }, () => {
      const chance = random() ** 3;
      return { sum: Array.from({ length: 8 }).filter(() => random() < chance).length, n: 8 };
    });
    const { low, high } = shareOf(problems);
    return low! <= 1 / 4 && 1 / 4 <= high!;
  });
  expect(Math.abs(covered.filter(Boolean).length / 2000 - 0.95)).toBeLessThan(0.02);
});
