import type { Predictions } from "../numerics/classifier.js";
import type { Estimate } from "../numerics/estimate.js";
import { FEWEST_UNITS } from "../numerics/resampling.js";
import { groupBy } from "../numerics/sampling.js";
import { score } from "../numerics/scores.js";
import type { Findings } from "./findings.js";
import { boundsOf } from "./geometry-rows.js";
import { targetsOf } from "./probe-layer.js";
import type { ProbePlan } from "./probe-plan.js";
import type { Bounds, Prediction, PredictorName, ProbeMetric, ProbeRow } from "./results.js";

export const PROBE_METRICS: readonly ProbeMetric[] = ["accuracy", "balanced_accuracy"];

export const NOT_CONVERGED = "did not converge";

export interface Score {
  estimate: Estimate;
  converged: boolean;
}

function predictionsAt(findings: Findings, plan: ProbePlan, layer: number, name: PredictorName): Predictions {
  const predictions = findings.results.get(layer)?.probes.get(plan.setup.probe)?.[name];
  if (!predictions) throw new Error(`${name} was not run for ${plan.setup.probe} at layer ${layer}.`);
  return predictions;
}

export function scoreOf(
  findings: Findings,
  plan: ProbePlan,
  layer: number,
  name: PredictorName,
  metric: ProbeMetric,
): Score {
  const { predicted, converged } = predictionsAt(findings, plan, layer, name);
  const balanced = metric === "balanced_accuracy";
  return { estimate: score(targetsOf(plan, name), predicted, plan.clusters, balanced), converged };
}

/**
 * The most that one row weighs in a score. In balanced accuracy that is a row of the rarest class: five rows that are
 * all right, or all wrong, show no spread and yet say little. The majority class's is known without error.
 */
export function rowWeight(plan: ProbePlan, name: PredictorName, metric: ProbeMetric): number {
  const targets = targetsOf(plan, name);
  if (metric === "accuracy" || name === "majority") return 1 / targets.length;
  const sizes = [...groupBy(targets, (label) => label).values()].map(({ length }) => length);
  return 1 / (sizes.length * Math.min(...sizes));
}

/** A score's interval, where it is wanted and the probe has units enough. `resolution` is from `rowWeight`. */
export function scoreBounds(
  estimate: Estimate,
  resolution: number,
  { clusters }: ProbePlan,
  intervals: boolean,
): Bounds {
  if (!intervals || new Set(clusters.of).size < FEWEST_UNITS) return { low: null, high: null };
  return boundsOf({ ...estimate, resolution: Math.max(estimate.resolution, resolution) }, 0, 1);
}

/** Each layer, probe and predictor in turn. */
function cases(
  { results }: Findings,
  plans: readonly ProbePlan[],
): { layer: number; plan: ProbePlan; classifier: PredictorName }[] {
  return [...results.keys()].flatMap((layer) =>
    plans.flatMap((plan) => plan.predictors.map((classifier) => ({ layer, plan, classifier }))),
  );
}

export function probeRows(
  findings: Findings,
  plans: readonly ProbePlan[],
  intervals: boolean,
): ProbeRow<PredictorName>[] {
  return cases(findings, plans).flatMap(({ layer, plan, classifier }) =>
    PROBE_METRICS.map((metric) => {
      const { checkpoint, probe, rows, problems } = plan.setup;
      const { estimate, converged } = scoreOf(findings, plan, layer, classifier, metric);
      const measured = {
        n: rows.length,
        metric,
        value: estimate.value,
        ...scoreBounds(estimate, rowWeight(plan, classifier, metric), plan, intervals),
      };
      return {
        checkpoint,
        layer,
        probe,
        classifier,
        ...measured,
        problems,
        note: converged ? null : NOT_CONVERGED,
      };
    }),
  );
}

export function predictionsOf(findings: Findings, plans: readonly ProbePlan[]): Prediction[] {
  return cases(findings, plans).map(({ layer, plan, classifier }) => ({
    setup: { ...plan.setup, labels: targetsOf(plan, classifier) },
    layer,
    classifier,
    predicted: predictionsAt(findings, plan, layer, classifier).predicted,
  }));
}
