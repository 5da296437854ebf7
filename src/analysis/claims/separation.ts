import { FIRST_STEP, PROSE_OR_CODE, STEP_OR_CODE } from "./probes.js";
import type { ClaimRule } from "./rule.js";

export const separation: ClaimRule = {
  finding: "Reasoning and code steps separate, and step 1 stands apart.",
  paper: [
    {
      name: "step_or_code",
      title: "accuracy over the majority class, for reasoning against code steps",
      unit: "score",
      measure: (evidence) => evidence.overMajority(STEP_OR_CODE),
    },
    {
      name: "first_step",
      title: "accuracy over the majority class, for step 1 against later steps",
      unit: "score",
      measure: (evidence) => evidence.overMajority(FIRST_STEP),
    },
  ],
  controls: [
    {
      name: "prose_or_code_matched",
      title: "balanced accuracy over chance, for prose against code at the same tokens and positions",
      unit: "score",
      measure: (evidence) => evidence.overChance(PROSE_OR_CODE, "position_matched"),
    },
    {
      name: "first_step_matched",
      title: "balanced accuracy over chance, for step 1 against later steps at the same positions",
      unit: "score",
      measure: (evidence) => evidence.overChance(FIRST_STEP, "position_matched"),
    },
  ],
};
