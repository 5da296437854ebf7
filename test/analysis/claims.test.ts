import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLAIM_IDS, type ClaimPart, type Verdict } from "../../src/analysis/claims/claim.js";
import { decide, decideUnderControls, judgePart } from "../../src/analysis/claims/verdict.js";
import { partSentence } from "../../src/analysis/claims/wording.js";
import { run } from "../../src/index.js";
import { writeWhole } from "../../src/formats/writing.js";
import { analyzeInMemory, Draws, mix, type Point, problems } from "../calibration/synthetic.js";
import { range } from "../numerics/fixtures.js";
import { scratch } from "../support/files.js";
import { imported } from "../support/stores.js";

// With 9 degrees of freedom, t is 2.26 at 95% and 2.93 at 1 − 0.05 / 3.
test.each<[number, number, Verdict]>([
  [2.3, 3, "supported"],
  [2.2, 3, "inconclusive"],
  [-2.3, 1, "contradicted"],
  [-2.9, 3, "inconclusive"],
  [-3, 3, "contradicted"],
])("an effect of %f standard errors, in one of %i parts, is %s", (value, parts, verdict) => {
  for (const [expected, sign] of [["above", 1] as const, ["below", -1] as const]) {
    const estimate = { value: 7 + sign * value, deviations: Float64Array.of(1), freedom: 9, resolution: 0 };
    expect(judgePart({ estimate }, { expected, threshold: 7 }, parts)).toBe(verdict);
  }
});

test.each<[Verdict[], Verdict[], Verdict, Verdict]>([
  [["supported"], ["supported", "supported"], "supported", "supported"],
  [["supported"], ["supported", "inconclusive"], "supported", "inconclusive"],
  [["supported"], ["inconclusive", "untestable"], "supported", "untestable"],
  [["supported"], ["untestable", "contradicted"], "supported", "contradicted"],
  [["supported", "inconclusive"], ["supported"], "inconclusive", "inconclusive"],
  [["supported", "untestable"], ["supported"], "untestable", "untestable"],
  [["contradicted", "untestable"], ["supported"], "contradicted", "inconclusive"],
])("parts that are %j, and %j under controls, give %s and %s", (measures, controls, ...expected) => {
  const parts = (verdicts: Verdict[]) => verdicts.map((verdict) => ({ verdict }) as ClaimPart);
  const paper = decide(parts(measures));
  expect([paper.verdict, decideUnderControls(parts(controls), paper).verdict]).toEqual(expected);
});

test("a sentence gives a ratio in per cent, with digits enough to show the side of each end", () => {
  const [effect, low, high] = [1.5, 1.0002, 2].map(Math.log);
  const part = { title: "distance", unit: "log_ratio", expected: "above", threshold: 0, problems: 64 };
  expect(partSentence({ ...part, effect, low, high } as ClaimPart)).toBe(
    "Distance: +50.00% (95% interval +0.02% to +100.00%, 64 problems; the claim needs it above 0).",
  );
});

test("a verdict that its interval alone would not explain says why", async () => {
  const part = {
    title: "x",
    unit: "score",
    expected: "below",
    threshold: 0,
    effect: 0.2,
    low: 0.1,
    high: 0.3,
  };
  expect(partSentence({ ...part, problems: 9, verdict: "inconclusive" } as ClaimPart)).toMatch(
    /too little to contradict/,
  );

  // Spread and norm both shrink in late layers and in text, and the norm by more.
  const draws = new Draws("shrinking", 8);
  const rows = problems(40).flatMap((problem) =>
    ["step_code", "step"].map((site, text): Point => {
      const state = (late: number) =>
        mix([0.5 ** (late + text), draws.fresh()], [100 * 0.1 ** (late + text), draws.named("mean")]);
      return { ...problem, site, step: 1, states: [0, 1].map(state) };
    }),
  );
  const { claims } = await analyzeInMemory([rows], { only: ["claims"] });
  expect(claims.find(({ id }) => id === "depth")).toMatchObject({
    paper: "contradicted",
    controlled: "inconclusive",
    sentences: { controlled: expect.stringMatching(/^The controls pass, but/) },
  });
});

/** Markers whose states in layer i are one draw times `scales[i]`, and in code half of that. */
function scaled(count: number, scales: number[]): Point[] {
  const draws = new Draws("scaled", 8);
  return problems(count).flatMap((problem) => {
    const state = draws.fresh();
    return ["step", "step_code"].map((site, code) => ({
      ...problem,
      site,
      step: 1,
      states: scales.map((scale) => mix([scale / (1 + code), state])),
    }));
  });
}

test("depth compares the first third of the blocks with the last, and norms alone do not pass its control", async () => {
  const { claims } = await analyzeInMemory([scaled(40, [1, 4, 1000, 0.001, 8, 8])], { only: ["claims"] });
  const depth = claims.find(({ id }) => id === "depth")!;
  expect(depth).toMatchObject({ paper: "supported", controlled: "inconclusive" });
  const expected = [Math.log(8 / 2), Math.log(2), 0, 0];
  for (const [index, { effect }] of depth.parts.entries()) expect(effect).toBeCloseTo(expected[index], 6);
});

test("a copy of the base differs in nothing, and too few problems are untestable", async () => {
  const judged = async (count: number) =>
    (await analyzeInMemory([scaled(count, [1, 2]), scaled(count, [1, 2])], { only: ["claims"] })).claims;
  const copy = (await judged(30)).find(({ id }) => id === "sft")!;
  expect(copy.parts.map(({ effect, verdict }) => [effect, verdict])).toEqual(
    Array(6).fill([0, "inconclusive"]),
  );
  const few = await judged(29);
  expect(new Set(few.flatMap(({ paper, controlled }) => [paper, controlled]))).toEqual(
    new Set(["untestable"]),
  );
  expect(few.find(({ id }) => id === "depth")!.sentences.paper).toContain("30 or more problems");
});

test.each<[number, Verdict]>([
  [1, "supported"],
  [0, "contradicted"],
])("with %i times the early signal in late layers, that the SVM holds is %s", async (kept, verdict) => {
  const draws = new Draws("holding", 8);
  const tokens = problems(60).flatMap((problem) =>
    ["data_flow", "control_flow", "data_flow", "control_flow"].map((category): Point => {
      const states = [1, kept].map((size) => mix([1, draws.fresh()], [5 * size, draws.named(category)]));
      return { ...problem, site: "code_token", category, states };
    }),
  );
  const { claims } = await analyzeInMemory([tokens], { only: ["claims"] });
  const { parts } = claims.find(({ id }) => id === "abstraction")!;
  expect(parts.find(({ name }) => name === "svm_z_holds")).toMatchObject({
    verdict,
    effect: expect.closeTo((kept - 1) / 2, 1),
  });
});

test("claims alone are the claims of a whole analysis", async () => {
  const draws = new Draws("whole", 8);
  const tokens = problems(40).flatMap((problem) =>
    range(4).map((turn): Point => {
      const token_id = 10 * (turn % 2) + draws.integer(0, 5);
      const names = { category: turn % 2 ? "data_flow" : "function_call", label: `f${token_id}` };
      return { ...problem, ...names, site: "code_token", token_id, states: draws.noise(problem.group) };
    }),
  );
  const stores = [[...scaled(40, [1, 2]), ...tokens]];
  const { claims } = await analyzeInMemory(stores, { only: ["claims"] });
  expect(claims.filter(({ controlled }) => controlled !== "untestable")).toHaveLength(3);
  expect(claims).toEqual((await analyzeInMemory(stores, { only: ["geometry", "probes", "claims"] })).claims);
});

test("a run ends with the verdicts of claims.json, also when it has nothing to do", async () => {
  // The embedding and the last layer, which would reverse the rise, count for nothing.
  const points = scaled(40, [1e6, 1, 2, 1e-6]);
  const store = await imported(
    points.map(({ states }) => states),
    points.map((point) => ({ ...point, states: undefined, synthetic: true })),
  );
  const [study, out] = [join(scratch(), "study.yaml"), scratch()];
  await writeWhole(study, `checkpoints: [{ name: one, store: ${store} }]\nanalyze: { only: [claims] }`);
  for (const analysed of [true, false]) {
    const notes: string[] = [];
    const result = await run(
      { study, out },
      { note: (note) => notes.push(note), task: () => () => undefined },
    );
    expect(result.analysed).toBe(analysed);
    expect(result.claims).toEqual(JSON.parse(readFileSync(join(out, "claims.json"), "utf8")));
    expect(result.claims.map(({ id }) => id)).toEqual(CLAIM_IDS);
    expect(notes.at(-1)).toMatch(
      /depth: .*\n.*measures it: supported\. .*\+100\.0%.*40 problems.*\n.*controls: inconclusive\.[^]*Synthetic/,
    );
  }
});
