import type { Progress } from "../progress.js";
import { judgeClaims } from "./claims/claims.js";
import type { Findings } from "./findings.js";
import { CONTROL_METRICS, geometryRows, pairedRows, PAPER_METRICS } from "./geometry-rows.js";
import type { LayerResult } from "./layer.js";
import type { AnalyzeSettings } from "./options.js";
import type { AnalysisPlan } from "./plan.js";
import { runLayerJobs } from "./pool.js";
import { predictionsOf, probeRows } from "./probe-rows.js";
import { type Analysis, CLASSIFIERS, type PredictorName, type ProbeRow } from "./results.js";
import { steadySigns } from "./signs.js";
import { symbolProbes } from "./symbols/plan.js";
import { symbolScores } from "./symbols/scores.js";

export async function measure(
  plan: AnalysisPlan,
  settings: AnalyzeSettings,
  progress: Progress,
): Promise<Analysis> {
  return assemble(plan, await runLayerJobs(plan.jobs, settings.workers, progress), settings);
}

/** `results` run alongside the plan's jobs. What was measured only for the claims' sake is in no table. */
export function assemble(plan: AnalysisPlan, results: LayerResult[], settings: AnalyzeSettings): Analysis {
  const { only, controls } = settings;
  const all = plan.checkpoints.map((own): Findings => {
    const layers = plan.jobs.flatMap(({ checkpoint, layer }, index): [number, LayerResult][] =>
      checkpoint === own.checkpoint.name ? [[layer, results[index]]] : [],
    );
    return { ...own, results: new Map(layers) };
  });
  const checkpoints = all.map(({ checkpoint }) => checkpoint);
  const measured = only.includes("geometry") ? all : [];
  const probed = only.includes("probes") ? all : [];
  const scores = probed.flatMap((own) => probeRows(own, own.probes, controls));
  const projections = results.flatMap((result) => result.projections);
  steadySigns(projections, checkpoints);

  return {
    checkpoints,
    geometry: measured.flatMap((own) => geometryRows(own, PAPER_METRICS)),
    probes: scores.filter(isPapers),
    setups: probed.flatMap(({ probes }) => probes.map(({ setup }) => setup)),
    untestable: probed.flatMap(({ untestable }) => untestable),
    controls: {
      geometry: controls ? measured.flatMap((own) => geometryRows(own, CONTROL_METRICS)) : [],
      probes: [
        ...scores.filter((row) => !isPapers(row)),
        ...probed.flatMap((own) => probeRows(own, own.controlled, controls)),
      ],
      setups: probed.flatMap(({ controlled }) => controlled.map(({ setup }) => setup)),
      untestable: probed.flatMap(({ uncontrolled }) => uncontrolled),
      paired: measured.flatMap((own) => pairedRows(own, checkpoints[0].name)),
    },
    symbols: {
      counts: probed.flatMap(({ symbols }) => symbols.symbols.map(({ count }) => count)),
      scores: probed.flatMap((own) => symbolScores(own, controls)),
      probes: probed.flatMap((own) => probeRows(own, symbolProbes(own.symbols), controls)),
    },
    claims: only.includes("claims") ? judgeClaims(all, settings) : [],
    predictions: (settings.predictions ? probed : []).flatMap((own) =>
      predictionsOf(own, [...own.probes, ...own.controlled, ...symbolProbes(own.symbols)]),
    ),
    projections,
  };
}

function isPapers(row: ProbeRow<PredictorName>): row is ProbeRow {
  return row.classifier === "majority" || CLASSIFIERS.some((name) => name === row.classifier);
}
