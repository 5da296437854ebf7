import { type Classifier, majority, type Predictions, splitsOf } from "../numerics/classifier.js";
import { forest } from "../numerics/forest.js";
import { knn } from "../numerics/knn.js";
import { lookup } from "../numerics/lookup.js";
import { standardisedSplit } from "../numerics/standardise.js";
import { svm } from "../numerics/svm.js";
import type { ProbePlan } from "./probe-plan.js";
import type { PredictorName } from "./results.js";
import type { States } from "./states.js";

export type ProbeResult = Partial<Record<PredictorName, Predictions>>;

type Classifiers = Partial<Record<PredictorName, Classifier>>;
const RAW: Classifiers = { knn, svm, forest };
const SCALED: Classifiers = { knn_z: knn, svm_z: svm, control_task: svm };

/** Whether a probe needs the Gram matrix of its raw states. */
export function readsRawStates({ predictors }: ProbePlan): boolean {
  return predictors.some((name) => name in RAW);
}

/** What `predictor` is asked to predict. */
export function targetsOf({ setup, inputs }: ProbePlan, predictor: PredictorName): Int32Array {
  return (predictor === "control_task" ? inputs.control_task : undefined) ?? setup.labels;
}

export async function runProbe(plan: ProbePlan, states: States, seed: number): Promise<ProbeResult> {
  const { setup, predictors, splits, inputs } = plan;
  const labelling = { labels: setup.labels, classes: setup.classes.length, folds: setup.folds, splits };
  const matrix = states.select(setup.rows);
  const result: ProbeResult = { majority: majority(labelling) };
  for (const name of ["token_identity", "position"] as const) {
    if (inputs[name]) result[name] = lookup(labelling, inputs[name]);
  }

  if (readsRawStates(plan)) {
    const task = { ...labelling, matrix, gram: await states.gram(setup.rows), seed };
    for (const name of predictors) result[name] ??= RAW[name]?.(task);
  }

  // Scaling is fitted inside a fold, so each has a Gram matrix of its own. One is held at a time.
  const scaled = predictors.filter((name) => name in SCALED);
  for (const split of scaled.length > 0 ? splitsOf(labelling) : []) {
    const task = { ...labelling, ...(await standardisedSplit(matrix, split)), seed };
    for (const name of scaled) {
      const targets = targetsOf(plan, name);
      const labels = Int32Array.from([...split.train, ...split.test], (row) => targets[row]);
      const own = SCALED[name]?.({ ...task, labels });
      if (!own) continue;
      const whole = (result[name] ??= { predicted: new Int32Array(matrix.rows), converged: true });
      split.test.forEach((row, place) => (whole.predicted[row] = own.predicted[split.train.length + place]));
      whole.converged &&= own.converged;
    }
  }
  return result;
}
