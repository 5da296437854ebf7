import type { Split } from "../numerics/classifier.js";
import { quantileBins } from "../numerics/matching.js";
import { seededRandom, shuffled } from "../numerics/random.js";
import type { Clusters } from "../numerics/scores.js";
import type { Row } from "../store/tables.js";
import { cell, numbered } from "./cells.js";
import { type ProblemOrder, sampleOf } from "./problems.js";
import type { PredictorName, ProbeSetup } from "./results.js";

/** A probe, with all that is needed to run and score it. */
export interface ProbePlan<Setup extends ProbeSetup = ProbeSetup> {
  setup: Setup;
  predictors: PredictorName[];
  clusters: Clusters;
  /** In place of training on all other folds. */
  splits?: Split[];
  /** For the baselines that are among `predictors`, alongside the rows: what they see, or what they must predict. */
  inputs: Partial<Record<"token_identity" | "position" | "control_task", Int32Array>>;
}

/** With the setup's own classifiers. */
export function planProbe<Setup extends ProbeSetup>(
  setup: Setup,
  table: readonly Row[],
  order: ProblemOrder,
): ProbePlan<Setup> {
  const clusters = { of: sampleOf(table, setup.rows, order).problems, count: order.size, even: false };
  return { setup, predictors: setup.classifiers, clusters, inputs: {} };
}

/** With `scaled` too, and each baseline that the rows have the columns for. */
export function withControls<Setup extends ProbeSetup>(
  plan: ProbePlan<Setup>,
  scaled: readonly ("knn_z" | "svm_z")[],
  table: readonly Row[],
  seed: number,
): ProbePlan<Setup> {
  const rows = plan.setup.rows.map((row) => table[row]);
  const [types, positions] = [tokenTypes(rows), positionsOf(rows)];
  const inputs: ProbePlan["inputs"] = {};
  if (types) inputs.token_identity = types;
  if (positions) inputs.position = quantileBins(positions, Math.ceil(Math.sqrt(rows.length)));
  const arbitrary = types && scaled.includes("svm_z") ? controlLabels(types, plan.setup, seed) : undefined;
  if (arbitrary && new Set(arbitrary).size > 1) inputs.control_task = arbitrary;
  const baselines = Object.keys(inputs) as (keyof ProbePlan["inputs"])[];
  return { ...plan, predictors: [...plan.predictors, ...scaled, ...baselines], inputs };
}

/** Each row's token, numbered from 0: by its id, or else by its text. Undefined unless all rows have the one or the other. */
export function tokenTypes(rows: readonly Row[]): Int32Array | undefined {
  const columns = [
    rows.flatMap((row) => cell(row, "token_id") ?? []),
    rows.flatMap(({ text, site }) => (typeof text === "string" && site !== "code_pooled" ? [text] : [])),
  ];
  const complete = columns.find((values) => values.length === rows.length);
  return complete && numbered(complete);
}

export function positionsOf(rows: readonly Row[]): number[] | undefined {
  const positions = rows.flatMap(({ token }) => token ?? []);
  return positions.length === rows.length ? positions : undefined;
}

/** A random label for each type, dealt so that the types have the classes in the shares that the rows really do. */
function controlLabels(types: Int32Array, { probe, labels }: ProbeSetup, seed: number): Int32Array {
  const sorted = labels.toSorted();
  const count = new Set(types).size;
  const even = Array.from(
    { length: count },
    (_, type) => sorted[Math.floor(((type + 0.5) * sorted.length) / count)],
  );
  const dealt = shuffled(even, seededRandom("control task", seed, probe));
  return types.map((type) => dealt[type]);
}
