import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { runProbe } from "../../src/analysis/probe-layer.js";
import type { ProbePlan } from "../../src/analysis/probe-plan.js";
import type { Analysis, Bounds } from "../../src/analysis/results.js";
import { States } from "../../src/analysis/states.js";
import { groupBy } from "../../src/numerics/sampling.js";
import { analyzeInMemory, Draws, mix, type Point, problems } from "../calibration/synthetic.js";
import { accuracy, loadFixture, range, relativeError } from "../numerics/fixtures.js";
import { fixture } from "../support/files.js";

const REFERENCES = JSON.parse(readFileSync(fixture("numerics/controls.json"), "utf8"));

function expectClose(actual: (number | null)[], expected: number[], tolerance: number) {
  expect(actual).toHaveLength(expected.length);
  for (const [index, value] of expected.entries())
    expect(relativeError(actual[index], value)).toBeLessThan(tolerance);
}

const geometryOf = ({ geometry, controls }: Analysis, checkpoint: string, metric: string) =>
  [...geometry, ...controls.geometry].filter((row) => row.checkpoint === checkpoint && row.metric === metric);

describe.each(["wide", "tall", "binary"])("%s, against NumPy, SciPy and scikit-learn", (name) => {
  const { matrix, labels, folds } = loadFixture(name);
  const expected = REFERENCES[name];

  /** A base and a tuned checkpoint on the same tokens, as in reference/numerics.py. */
  function analysed(problemOf: (row: number) => number) {
    const stores = [0, 0.5].map((tuning) =>
      range(matrix.rows - (matrix.rows % 10)).map((row): Point => {
        const state = [...matrix.data.subarray(row * matrix.columns, (row + 1) * matrix.columns)];
        const place = { trace: `t${row}`, group: `p${problemOf(row)}`, site: "step", step: 1, token: row };
        return { ...place, states: [state.map((x) => x + tuning * Math.sin(3 * x))] };
      }),
    );
    return analyzeInMemory(stores, { only: ["geometry", "claims"], minProblems: 10 });
  }
  const partOf = ({ claims }: Analysis, part: string) =>
    claims.find(({ id }) => id === "sft")!.parts.find(({ name }) => name === part)!;

  test("intervals leave out whole problems, and the same ones in both checkpoints", async () => {
    const analysis = await analysed((row) => row % 10);
    const ends = ({ low, high }: Bounds) => [low, high];
    for (const [metric, bounds] of Object.entries<number[]>(expected.bounds)) {
      const [row] = geometryOf(analysis, "0", metric);
      expectClose([row.value, ...ends(row)], bounds, 1e-8);
    }
    for (const [metric, bounds] of Object.entries<number[]>(expected.changes)) {
      const part = partOf(analysis, metric);
      expectClose([part.effect, ...ends(part)], bounds, 1e-6);
      expect(part.problems).toBe(10);
    }
  });

  test("TwoNN, CKA, the shift and what is left without the first component", async () => {
    const analysis = await analysed((row) => row);
    // SciPy fits the censored exponential numerically, to about 1e-4 in its scale.
    expectClose([geometryOf(analysis, "0", "twonn")[0].value], [expected.twonn], 2e-3);
    for (const [part, effect] of Object.entries<number>(expected.residuals))
      expect(partOf(analysis, part).effect).toBeCloseTo(effect, part === "residual_twonn" ? 2 : 7);
    const { paired } = analysis.controls;
    expect(paired.map(({ metric }) => metric)).toEqual(Object.keys(expected.paired));
    expectClose(
      paired.map(({ value }) => value),
      Object.values(expected.paired),
      1e-7,
    );
  });

  test("z-scored probes fit their scaling inside each fold", async () => {
    const setup = {
      rows: range(matrix.rows),
      labels: Int32Array.from(labels),
      folds: Int32Array.from(folds[0]),
      classes: [...new Set(labels)].map(String),
    };
    const plan = { setup, predictors: ["knn_z", "svm_z"], inputs: {} } as ProbePlan;
    const { knn_z, svm_z } = await runProbe(plan, new States(matrix, []), 0);
    expect([...knn_z!.predicted]).toEqual(expected.knn_z);
    expect(accuracy(expected.svm_z, svm_z!.predicted)).toBeGreaterThan(0.99);
  });
});

/** Noise at one marker a problem. */
function markers(seed: string, count: number, width: number, step = 1): Point[] {
  const draws = new Draws(seed, width);
  return problems(count).map((problem) => ({ ...problem, site: "step", step, states: [draws.fresh()] }));
}

test("the interval of a distance covers the true one about 95 times in 100", async () => {
  // The mean of a chi distribution with 4 degrees of freedom, about a centroid of 200.
  const truth = 0.75 * Math.sqrt(2 * Math.PI) * Math.sqrt(199 / 200);
  let covered = 0;
  for (const seed of range(200)) {
    const analysis = await analyzeInMemory([markers(`${seed}`, 200, 4)], { only: ["geometry"], maxRows: 10 });
    const [{ low, high }] = geometryOf(analysis, "0", "distance");
    covered += Number(low! < truth && truth < high!);
  }
  expect(covered).toBeGreaterThanOrEqual(183);
  expect(covered).toBeLessThanOrEqual(197);
});

test("ranks of one distribution differ with n, and agree at equal n", async () => {
  const stores = [[...markers("a", 40, 100), ...markers("b", 160, 100, 2)], markers("c", 120, 100)];
  const analysis = await analyzeInMemory(stores, { only: ["geometry"] });
  const rows = (metric: string) => ["0", "1"].flatMap((name) => geometryOf(analysis, name, metric));
  // The participation ratio of n rows of white noise in d dimensions is about (n − 1) d / (n + d).
  const id = (n: number) => ((n - 1) * 100) / (n + 100);
  const values = (metric: string) => rows(metric).map(({ value }) => value);
  expectClose(values("id"), [40, 160, 120].map(id), 0.05);
  expectClose(values("id_equal_n"), [40, 40, 40].map(id), 0.05);
  expect(rows("erank_equal_n").map(({ n }) => n)).toEqual([40, 40, 40]);
});

test("different tokens give no CKA and no verdict under controls, only the paper's", async () => {
  const stores = [0, 1].map((shift) =>
    markers(`${shift}`, 40, 8).map((row, index) => ({ ...row, token: index + shift })),
  );
  const { controls, claims } = await analyzeInMemory(stores, { only: ["geometry", "claims"] });
  expect(controls.paired).toEqual([]);
  expect(claims.find(({ id }) => id === "sft")).toMatchObject({
    paper: "inconclusive",
    controlled: "untestable",
    caveats: ["The two read different tokens, so text and weights both differ."],
  });
});

/** Code tokens of 24 types. A type has its category, its stretch of positions and its own direction. */
function tokens(): Point[] {
  const draws = new Draws("tokens", 32);
  return problems(60).flatMap((problem) =>
    range(6).map(() => {
      const token_id = draws.integer(0, 23);
      const state = mix([0.1, draws.fresh()], [1, draws.named(`${token_id}`)]);
      const token = draws.integer(0, 500);
      return {
        ...problem,
        site: "code_token",
        category: `c${token_id % 2}`,
        token_id,
        token,
        states: [state],
      };
    }),
  );
}

test("the baselines show a probe that only knows its tokens for what it is", async () => {
  const { probes, controls } = await analyzeInMemory([tokens()], { only: ["probes"] });
  const score = (probe: string, name: string) =>
    [...probes, ...controls.probes].find(
      (row) => row.probe === probe && row.classifier === name && row.metric === "balanced_accuracy",
    )!;
  for (const name of ["svm", "svm_z", "token_identity", "control_task"])
    expect(score("syntax-category", name).value).toBe(1);
  for (const { low, high } of [
    score("syntax-category", "position"),
    score("syntax-category/unseen_tokens", "svm_z"),
  ]) {
    expect(low).toBeLessThan(0.5);
    expect(high).toBeGreaterThan(0.5);
  }
});

test("the position baseline finds a label that follows position, and matching takes that away", async () => {
  const draws = new Draws("positions", 4);
  const rows = problems(200).flatMap((problem) =>
    ["text", "code"].map((label, later): Point => {
      const place = { token: 100 * later + draws.integer(0, 150), token_id: draws.integer(0, 2) };
      return { ...problem, ...place, site: "matched_token", label, states: [draws.fresh()] };
    }),
  );
  const { controls } = await analyzeInMemory([rows], { only: ["probes"] });
  const [whole, matched] = controls.probes.filter(
    ({ classifier, metric }) => classifier === "position" && metric === "accuracy",
  );
  // A third of each class lies where the other does too, and half of those are guessed.
  expect(Math.abs(whole.value - 5 / 6)).toBeLessThan(0.05);
  expect(matched.low).toBeLessThan(0.5);
  const [setup] = controls.setups;
  for (const own of groupBy(
    setup.rows.keys(),
    (at) => `${setup.folds[at]} ${rows[setup.rows[at]].token_id}`,
  ).values())
    expect(2 * own.filter((at) => setup.labels[at] === 1).length).toBe(own.length);
});

test("a rare class that is all right leaves balanced accuracy a wide interval, and accuracy a narrow one", async () => {
  const draws = new Draws("rare", 4);
  const rows = problems(200).map((problem, index): Point => {
    const isRare = index < 10;
    const question = isRare ? "$\\sqrt{2}$" : "2";
    const states = [mix([0.01, draws.fresh()], [Number(isRare), draws.named("rare")])];
    return { ...problem, site: "code_pooled", question, text: "f()", states };
  });
  const { symbols } = await analyzeInMemory([rows], { only: ["probes"] });
  // The rule of three at 97.5%, for half the recall of 10 rows, and for the share of all 200.
  const margins = { balanced_accuracy: Math.log(40) / 20, accuracy: Math.log(40) / 200 };
  const found = [...symbols.scores, ...symbols.probes].filter(({ classifier }) => classifier === "svm");
  expect(found).toHaveLength(10);
  for (const { metric, value, low } of found) expectClose([value, low], [1, 1 - margins[metric]], 1e-9);
});

test("with the controls off, the paper's numbers are the same and nothing else is there", async () => {
  const stores = [[...tokens(), ...markers("off", 40, 32)]];
  const only = ["geometry" as const, "probes" as const];
  const [on, off] = [
    await analyzeInMemory(stores, { only }),
    await analyzeInMemory(stores, { only, controls: false }),
  ];
  const bare = (row: Bounds) => ({ ...row, low: null, high: null });
  expect([...on.geometry, ...on.probes].every(({ low }) => low !== null)).toBe(true);
  expect(off.probes).toEqual(on.probes.map(bare));
  expect(off.geometry).toEqual(on.geometry.map(bare));
  expect(Object.values(off.controls).flat()).toEqual([]);
  await expect(analyzeInMemory(stores, { only: ["claims"], controls: false })).rejects.toThrow(
    /claims need the controls/,
  );
});
