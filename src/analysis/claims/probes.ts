import { controlledName } from "../probe-controls.js";
import type { PredictorName } from "../results.js";

export const STEP_OR_CODE = "step-or-code";
export const FIRST_STEP = "first-step";
export const PROSE_OR_CODE = "prose-or-code";
export const CATEGORIES = "syntax-category";
export const CALLS = "function-call";

const ABSTRACTION: PredictorName[] = ["knn", "svm", "knn_z", "svm_z", "majority"];

/** What the claims read of the bundled probes: all that is run where only claims are asked for. */
export const CLAIMED_PROBES: Partial<Record<string, PredictorName[]>> = {
  [STEP_OR_CODE]: ["svm", "majority"],
  [FIRST_STEP]: ["svm", "majority"],
  [controlledName(FIRST_STEP, "position_matched")]: ["svm_z"],
  [PROSE_OR_CODE]: [],
  [controlledName(PROSE_OR_CODE, "position_matched")]: ["svm_z"],
  [CATEGORIES]: ABSTRACTION,
  [controlledName(CATEGORIES, "unseen_tokens")]: ["svm_z"],
  [CALLS]: ABSTRACTION,
};
