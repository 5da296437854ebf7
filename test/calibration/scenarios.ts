import type { ClaimId } from "../../src/analysis/claims/claim.js";
import { range } from "../numerics/fixtures.js";
import { Draws, mix, type Point, problems, type Vector } from "./synthetic.js";

export interface Scenario {
  claim: ClaimId;
  /** A confound is planted with no real effect. */
  kind: "no effect" | "effect" | "confound";
  name: string;
  /** The parts whose true effect is at the threshold. Their rates bound the claim's, whatever its other parts do. */
  nullParts: RegExp;
  stores: (seed: string) => Point[][];
}

const PROBLEMS = 100;
const [ALL, NONE] = [/./, /^$/];

/** Markers, and tokens that occur in both prose and code. Step 1 mostly has a token of its own, and code comes later. */
function steps(seed: string, { meaning = 0, identity = 0, position = 0 }): Point[][] {
  const draws = new Draws(seed, 16);
  const point = (row: Omit<Point, "states"> & { group: string; token: number }, means: string) =>
    ({
      ...row,
      states: draws
        .noise(row.group)
        .map((noise) =>
          mix(
            [1, noise],
            [meaning, draws.named(means)],
            [identity, draws.named(`token ${row.token_id}`)],
            [(position * row.token) / 50, draws.named("position")],
            [position * Math.sin(row.token / 25), draws.named("wave")],
          ),
        ),
    }) as Point;
  // Matching keeps about a third of the problems, and a verdict needs 30.
  const rows = problems(160).flatMap((problem) => {
    const start = draws.integer(20, 400);
    const markers = [1, 2].flatMap((step) => {
      const token = start + (step - 1) * draws.integer(30, 70);
      const token_id = identity > 0 && step === 1 && draws.uniform() < 0.4 ? 1 : 0;
      return [
        point({ ...problem, site: "step", step, token, token_id }, step === 1 ? "first" : "later"),
        point({ ...problem, site: "step_code", step, token: token + 30, token_id: 3 }, "code"),
      ];
    });
    const matched = range(2).flatMap(() => {
      const token_id = 10 + draws.zipf(3);
      return ["text", "code"].map((label, later) => {
        const token = start + 60 * later + draws.integer(0, 90);
        return point({ ...problem, site: "matched_token", token, token_id, label }, label);
      });
    });
    return [...markers, ...matched];
  });
  return [rows];
}

/** Two steps of text and code. `spread` and `scale` are factors on the late layer and on text: of the noise, and of all. */
function distances(seed: string, { spread = 1, scale = 1, withCode = 1 }): Point[][] {
  const draws = new Draws(seed, 48);
  const rows = problems(PROBLEMS).flatMap((problem, index) => {
    // Some problems lie further out than others, so distances are skewed.
    const size = Math.exp(0.2 * draws.normal());
    const sites = index < withCode * PROBLEMS ? ["step", "step_code"] : ["step"];
    return [1, 2].flatMap((step) =>
      sites.map((site) => {
        const states = draws.noise(problem.group).map((noise, late) => {
          const power = late + Number(site === "step");
          return mix([3 * scale ** power, draws.named("mean")], [size * (spread * scale) ** power, noise]);
        });
        return { ...problem, site, step, states };
      }),
    );
  });
  return [rows];
}

/** A base that varies evenly in its first `rank` dimensions, and a tuned checkpoint made of its noise. */
function tuning(
  seed: string,
  { width = 64, rank = 10, baseHasStep2 = 1 },
  tune: (noise: Vector, shaped: (noise: Vector) => Vector, draws: Draws) => Vector,
): Point[][] {
  const draws = new Draws(seed, width);
  const shaped = (noise: Vector) => noise.map((value, j) => (j < rank ? value * Math.sqrt(width / rank) : 0));
  const placed = (state: Vector) => mix([3, draws.named("mean")], [1, state]);
  const [base, tuned]: Point[][] = [[], []];
  for (const [index, problem] of problems(PROBLEMS).entries()) {
    for (const step of [1, 2]) {
      const row = { ...problem, site: "step", step, token: 50 * step + index, token_id: 1 };
      const noises = draws.noise(problem.group);
      if (step === 1 || index < baseHasStep2 * PROBLEMS)
        base.push({ ...row, states: noises.map(shaped).map(placed) });
      tuned.push({ ...row, states: noises.map((noise) => placed(tune(noise, shaped, draws))) });
    }
  }
  return [base, tuned];
}

/** Other noise of the same distribution, correlated with the base's. */
const redrawn = (noise: Vector, draws: Draws) => mix([0.8, noise], [0.6, draws.fresh()]);

/** A direction with a variance of size² in every dimension, where all the noise has 1. */
function spike(size: number, draws: Draws): [number, Vector] {
  return [size * Math.sqrt(3) * (2 * draws.uniform() - 1), draws.named("spike").map(Math.sign)];
}

/** A curved sheet of three dimensions: locally simple, yet spread over many directions. */
function sheet(noise: Vector, draws: Draws): Vector {
  const phases = mix(
    ...range(3).map((axis): [number, Vector] => [1.5 * noise[axis], draws.named(`frequency ${axis}`)]),
    [9, draws.named("phase")],
  );
  return phases.map((phase) => 1.7 * Math.sin(phase));
}

const CATEGORIES = ["function_call", "control_flow", "data_flow", "data_structure"];

/** Code tokens, of eight types a category. Half are calls, and each problem favours a category. */
function tokens(
  seed: string,
  { meaning = 0, identity = 0, perProblem = 4 },
  late: (state: Vector, draws: Draws) => Vector = (state) => state,
): Point[][] {
  const draws = new Draws(seed, 24);
  const rows = problems(PROBLEMS).flatMap((problem) => {
    const favourite = draws.integer(1, 3);
    return range(perProblem).map((turn) => {
      const category = turn % 2 === 0 ? 0 : draws.uniform() < 0.5 ? favourite : draws.integer(1, 3);
      const token_id = 8 * category + draws.zipf(8);
      const [early, deep] = draws
        .noise(problem.group)
        .map((noise) =>
          mix(
            [1, noise],
            [meaning, draws.named(CATEGORIES[category])],
            [identity, draws.named(`token ${token_id}`)],
          ),
        );
      const states = [early, late(deep, draws)];
      return {
        ...problem,
        site: "code_token",
        token_id,
        category: CATEGORIES[category],
        label: `f${token_id}`,
        states,
      };
    });
  });
  return [rows];
}

const SYMBOLS = ["sqrt", "angle", "sin", "triangle"];

/** Pooled rows in one layer, for questions of which 30%, or just `rare`, have each symbol. `alter` changes a modality's state. */
function pooled(
  seed: string,
  { code = 0, image = 0, spelling = 0, width = 9, symbols = 2, count = PROBLEMS, rare = 0 },
  alter: (state: Vector, modality: string, problem: number, draws: Draws) => Vector = (state) => state,
): Point[][] {
  const draws = new Draws(seed, width);
  const rows = problems(count).flatMap((problem, index) => {
    const present = SYMBOLS.slice(0, symbols).filter(() => (rare > 0 ? index < rare : draws.uniform() < 0.3));
    const spelled = present.filter((symbol) => spelling > 0 && symbol === "sqrt" && draws.uniform() < 0.65);
    const row = (modality: string, size: number, known: string[]) => {
      // The same signal in both modalities, up to the order of the columns.
      const signals = known.map((symbol): [number, Vector] => [
        size,
        modality === "code" ? draws.named(symbol) : draws.named(symbol).toReversed(),
      ]);
      const state = mix([1, draws.noise(problem.group)[0]], ...signals);
      const question = `Find $${present.map((symbol) => `\\${symbol} x`).join(" + ")}$.`;
      return {
        ...problem,
        question,
        site: `${modality}_pooled`,
        states: [alter(state, modality, index, draws)],
      };
    };
    const text = `plot(${spelled.map((symbol) => `${symbol}(2)`).join()})`;
    return [
      { ...row("code", code + spelling, spelling > 0 ? spelled : present), text },
      row("image", image, present),
    ];
  });
  return [rows];
}

/** Neither tells a symbol. On faint code the probes guess the majority; on recurring diagrams they learn noise. */
function uninformative(state: Vector, modality: string, problem: number, draws: Draws): Vector {
  return modality === "code"
    ? mix([0.01, state])
    : mix([0.1, state], [3, draws.named(`diagram ${problem >> 1}`)]);
}

const withRogue = (state: Vector) => state.with(0, 300 * state[0]);

type Entry = [Scenario["kind"], string, RegExp, Scenario["stores"]];

const BY_CLAIM: Record<ClaimId, Entry[]> = {
  separation: [
    ["no effect", "noise", ALL, (seed) => steps(seed, {})],
    [
      "effect",
      "a direction for each class",
      NONE,
      (seed) => steps(seed, { meaning: 0.55, identity: 0.5, position: 0.3 }),
    ],
    ["confound", "token identity", /matched/, (seed) => steps(seed, { identity: 2 })],
    ["confound", "position", /matched/, (seed) => steps(seed, { identity: 0.6, position: 2 })],
  ],
  depth: [
    ["no effect", "noise", ALL, (seed) => distances(seed, {})],
    ["effect", "spread grows by 4%", NONE, (seed) => distances(seed, { spread: 1.04 })],
    ["confound", "norms grow", /relative/, (seed) => distances(seed, { scale: 1.5, withCode: 0.4 })],
  ],
  sft: [
    [
      "no effect",
      "noise",
      ALL,
      (seed) => tuning(seed, {}, (noise, shaped, draws) => shaped(redrawn(noise, draws))),
    ],
    [
      "effect",
      "a wide, curved sheet",
      NONE,
      (seed) =>
        tuning(seed, { rank: 8 }, (noise, _, draws) => mix([1, sheet(noise, draws)], spike(1, draws))),
    ],
    [
      "confound",
      "a spike and added noise",
      NONE,
      (seed) =>
        tuning(seed, { rank: 8 }, (noise, shaped, draws) =>
          mix([1, shaped(noise)], [1, draws.fresh()], spike(1.2, draws)),
        ),
    ],
    [
      "confound",
      "a spike and unequal n",
      NONE,
      (seed) =>
        tuning(seed, { width: 128, rank: 128, baseHasStep2: 0.32 }, (noise, _, draws) =>
          mix([1, redrawn(noise, draws)], spike(0.46, draws)),
        ),
    ],
  ],
  syntax: [
    ["no effect", "noise", ALL, (seed) => tokens(seed, {})],
    [
      "effect",
      "a direction for each category",
      NONE,
      (seed) => tokens(seed, { meaning: 0.45, identity: 0.6 }),
    ],
    ["confound", "memorised tokens", /unseen/, (seed) => tokens(seed, { identity: 1.5 })],
  ],
  abstraction: [
    ["no effect", "the same in all layers", /knn/, (seed) => tokens(seed, { meaning: 0.4, identity: 0.7 })],
    [
      "effect",
      "late layers vary along shared directions",
      NONE,
      (seed) =>
        tokens(seed, { meaning: 3.5, identity: 3, perProblem: 6 }, (state, draws) =>
          mix(
            [1, state],
            ...range(4).map((axis): [number, Vector] => [4 * draws.normal(), draws.named(`context ${axis}`)]),
          ),
        ),
    ],
    [
      "confound",
      "a rogue dimension",
      /knn_z/,
      (seed) => tokens(seed, { meaning: 0.4, identity: 0.7 }, withRogue),
    ],
  ],
  modality: [
    ["no effect", "the same in code and images", ALL, (seed) => pooled(seed, { code: 0.6, image: 0.6 })],
    [
      "no effect",
      "the same, and a symbol in only 6 problems",
      ALL,
      (seed) => pooled(seed, { code: 3, image: 3, symbols: 1, rare: 6 }),
    ],
    ["effect", "stronger in code", NONE, (seed) => pooled(seed, { code: 0.9, image: 0.2 })],
    [
      "confound",
      "imbalance",
      /unspelled/,
      (seed) => pooled(seed, { width: 48, symbols: 4, count: 200 }, uninformative),
    ],
    [
      "confound",
      "the code spells the symbol",
      /unspelled/,
      (seed) => pooled(seed, { spelling: 3, count: 150 }),
    ],
    [
      "confound",
      "a rogue dimension in images",
      /unspelled/,
      (seed) =>
        pooled(seed, { code: 1.5, image: 1.5, count: 200 }, (state, modality) =>
          modality === "image" ? withRogue(state) : state,
        ),
    ],
  ],
};

export const SCENARIOS: Scenario[] = Object.entries(BY_CLAIM).flatMap(([claim, entries]) =>
  entries.map(([kind, name, nullParts, stores]) => ({
    claim: claim as ClaimId,
    kind,
    name,
    nullParts,
    stores,
  })),
);
