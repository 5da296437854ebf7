import { CALLS, CATEGORIES } from "./probes.js";
import type { ClaimRule } from "./rule.js";

export const syntax: ClaimRule = {
  finding: "Syntax categories, and function calls, form subspaces.",
  paper: [
    {
      name: "categories",
      title: "accuracy over the majority class, for syntax categories",
      unit: "score",
      measure: (evidence) => evidence.overMajority(CATEGORIES),
    },
    {
      name: "calls",
      title: "accuracy over the majority class, for function calls",
      unit: "score",
      measure: (evidence) => evidence.overMajority(CALLS),
    },
  ],
  controls: [
    {
      name: "categories_unseen",
      title: "balanced accuracy over chance, for syntax categories on tokens that training never saw",
      unit: "score",
      measure: (evidence) => evidence.overChance(CATEGORIES, "unseen_tokens"),
    },
  ],
  caveats: ["A call's label is its token, so calls have no control."],
};
