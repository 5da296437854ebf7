import type { Bounds, PredictorName, ProbeMetric } from "../../analysis/results.js";
import { extent, type Series, type ValueAxis } from "../charts/curves.js";
import { PALETTE } from "../charts/theme.js";

/** In the legend's order. Baselines are grey, broken and bare. */
export const PREDICTORS: Record<PredictorName, Series> = {
  knn: { name: "KNN", colour: PALETTE[0] },
  svm: { name: "Linear SVM", colour: PALETTE[1] },
  forest: { name: "Random forest", colour: PALETTE[2] },
  knn_z: { name: "KNN, z-scored", colour: PALETTE[5] },
  svm_z: { name: "Linear SVM, z-scored", colour: PALETTE[7] },
  majority: { name: "Majority class", colour: "#8a8a8a", dash: [6, 3], bare: true },
  token_identity: { name: "Token identity alone", colour: "#000000", dash: [1.5, 2.5], bare: true },
  position: { name: "Position alone", colour: "#4d4d4d", dash: [8, 2.5, 1.5, 2.5], bare: true },
  control_task: { name: "Control task", colour: "#b09a6a", dash: [3, 2], bare: true },
};

export const PREDICTOR_NAMES = Object.keys(PREDICTORS) as PredictorName[];

export function isBaseline({ classifier }: { classifier: PredictorName }): boolean {
  return PREDICTORS[classifier].bare === true;
}

export const SCORE_TITLES: Record<ProbeMetric, string> = {
  accuracy: "Accuracy",
  balanced_accuracy: "Balanced accuracy",
};

/** From just under the lowest score, at a multiple of 1 / `ticks`, up to 100%. */
export function scoreAxis(
  metric: ProbeMetric,
  scores: readonly (Bounds & { value: number })[],
  ticks = 10,
): ValueAxis {
  const floor = Math.max(0, Math.min(ticks - 1, Math.floor(ticks * extent(scores)[0]))) / ticks;
  return { title: SCORE_TITLES[metric], domain: [floor, 1], format: ".1~%" };
}
