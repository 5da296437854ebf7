import { average } from "../../numerics/estimate.js";
import { innerLayers } from "../checkpoints.js";
import type { Findings } from "../findings.js";
import { NOT_CONVERGED, PROBE_METRICS, rowWeight, scoreBounds, scoreOf } from "../probe-rows.js";
import { CLASSIFIERS } from "../results.js";
import type { Modality, SymbolScore } from "./results.js";

/** Table 5 for one checkpoint: each symbol and their mean, at each layer and over the inner ones. */
export function symbolScores(findings: Findings, intervals: boolean): SymbolScore[] {
  const { checkpoint, symbols } = findings;
  const inner = innerLayers(checkpoint);
  return [...checkpoint.layers, ...(inner.length > 0 ? [null] : [])].flatMap((layer) =>
    symbols.modalities.flatMap((modality) => scoresIn(findings, modality, layer, intervals)),
  );
}

function scoresIn(
  findings: Findings,
  modality: Modality,
  layer: number | null,
  intervals: boolean,
): SymbolScore[] {
  const { checkpoint, symbols } = findings;
  const probed = symbols.symbols.flatMap(({ count, all }) =>
    all[modality] ? [{ count, plan: all[modality] }] : [],
  );
  if (probed.length === 0) return [];
  const layers = layer === null ? innerLayers(checkpoint) : [layer];
  const lines = [
    ...probed.map((own) => ({ symbol: own.count.symbol, prevalence: own.count.prevalence, over: [own] })),
    { symbol: "mean" as const, prevalence: null, over: probed },
  ];
  return lines.flatMap(({ symbol, prevalence, over }) =>
    [...CLASSIFIERS, "majority" as const].flatMap((classifier) =>
      PROBE_METRICS.map((metric): SymbolScore => {
        const scores = over.flatMap(({ plan }) =>
          layers.map((at) => scoreOf(findings, plan, at, classifier, metric)),
        );
        const mean = average(scores.map(({ estimate }) => estimate));
        const weight = Math.max(...over.map(({ plan }) => rowWeight(plan, classifier, metric))) / over.length;
        const [{ plan }] = over;
        return {
          checkpoint: checkpoint.name,
          layer,
          symbol,
          modality,
          classifier,
          n: plan.setup.rows.length,
          metric,
          value: mean.value,
          ...scoreBounds(mean, weight, plan, intervals),
          problems: plan.setup.problems,
          prevalence,
          note: scores.every(({ converged }) => converged) ? null : NOT_CONVERGED,
        };
      }),
    ),
  );
}
