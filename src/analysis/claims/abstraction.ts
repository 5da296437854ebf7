import { average, difference, type Estimate } from "../../numerics/estimate.js";
import type { ProbePlan } from "../probe-plan.js";
import type { PredictorName, ProbeMetric } from "../results.js";
import { type Evidence, problemsIn } from "./evidence.js";
import { CALLS, CATEGORIES } from "./probes.js";
import { type ClaimRule, type Effect, Missing } from "./rule.js";

/** The most that the SVM's balanced accuracy may fall and still be said to hold. */
const SLACK = 0.02;

export const abstraction: ClaimRule = {
  finding: "On code tokens, KNN's accuracy falls with depth while the SVM's holds.",
  paper: [
    {
      name: "knn_falls",
      title: "KNN's change in accuracy from early layers to late ones",
      unit: "score",
      expected: "below",
      measure: (evidence) => change(evidence, "accuracy", "knn"),
    },
    {
      name: "svm_over_knn",
      title: "the SVM's change in accuracy from early layers to late ones, less KNN's",
      unit: "score",
      measure: (evidence) => change(evidence, "accuracy", "svm", "knn"),
    },
  ],
  controls: [
    {
      name: "knn_z_falls",
      title: "z-scored KNN's change in balanced accuracy from early layers to late ones",
      unit: "score",
      expected: "below",
      measure: (evidence) => change(evidence, "balanced_accuracy", "knn_z"),
    },
    {
      name: "svm_z_over_knn_z",
      title: "the z-scored SVM's change in balanced accuracy from early layers to late ones, less KNN's",
      unit: "score",
      measure: (evidence) => change(evidence, "balanced_accuracy", "svm_z", "knn_z"),
    },
    {
      name: "svm_z_holds",
      title: "the z-scored SVM's change in balanced accuracy from early layers to late ones",
      unit: "score",
      threshold: -SLACK,
      measure: (evidence) => change(evidence, "balanced_accuracy", "svm_z"),
    },
  ],
  caveats: [
    "This describes the curves and does not explain them: noise that grows with depth gives the same.",
  ],
};

/** Late less early, as a mean over the syntax probes; with `less`, that predictor's change is taken off. */
function change(
  evidence: Evidence,
  metric: ProbeMetric,
  predictor: PredictorName,
  less?: PredictorName,
): Effect {
  const plans = syntaxProbes(evidence);
  const { early, late } = evidence.thirds();
  const changeOf = (name: PredictorName): Estimate =>
    average(
      plans.map((plan) =>
        difference(evidence.score(plan, name, metric, late), evidence.score(plan, name, metric, early)),
      ),
    );
  const estimate = less ? difference(changeOf(predictor), changeOf(less)) : changeOf(predictor);
  return { estimate, problems: problemsIn(plans) };
}

/** Both of Figure 5's probes, or the one that could be run. */
function syntaxProbes(evidence: Evidence): ProbePlan[] {
  const plans: ProbePlan[] = [];
  const lacks: Missing[] = [];
  for (const name of [CATEGORIES, CALLS]) {
    try {
      plans.push(evidence.probe(name));
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
      lacks.push(error);
    }
  }
  if (plans.length === 0) throw lacks[0];
  for (const { message } of lacks)
    evidence.caveats.add(`It rests on ${plans[0].setup.probe} alone: ${message}.`);
  return plans;
}
