import { InputError } from "../errors.js";
import type { Store } from "../store/layout.js";
import { innerLayers, openCheckpoints } from "./checkpoints.js";
import { CLAIMED_PROBES } from "./claims/probes.js";
import { type GeometryPlan, planGeometry } from "./geometry-plan.js";
import type { LayerJob } from "./layer.js";
import type { AnalyzeSettings } from "./options.js";
import { planControl } from "./probe-controls.js";
import { loadProbes, type ProbeDefinition } from "./probe-definitions.js";
import { planProbe, type ProbePlan, withControls } from "./probe-plan.js";
import { setUpProbe } from "./probe-setup.js";
import { orderProblems, type ProblemOrder } from "./problems.js";
import { planProjections } from "./projections.js";
import type { Checkpoint, ControlledSetup, ProbeSetup, UntestableProbe } from "./results.js";
import { planSymbols, symbolProbes, type SymbolsPlan } from "./symbols/plan.js";

interface ProbesPlan {
  probes: ProbePlan[];
  untestable: UntestableProbe[];
  controlled: ProbePlan<ControlledSetup>[];
  uncontrolled: UntestableProbe[];
}

export interface CheckpointPlan extends ProbesPlan {
  checkpoint: Checkpoint;
  geometry: GeometryPlan;
  symbols: SymbolsPlan;
  /** The bundled probes that were neither left out nor replaced. Claims rest on no others. */
  bundled: string[];
}

/** What will be measured, settled before any state is read. */
export interface AnalysisPlan {
  /** The base's first. */
  checkpoints: CheckpointPlan[];
  jobs: LayerJob[];
}

export async function planAnalysis(settings: AnalyzeSettings): Promise<AnalysisPlan> {
  const checkpoints = await openCheckpoints(settings);
  const probed = settings.only.includes("probes") || settings.only.includes("claims");
  const rows = checkpoints.flatMap((checkpoint) => checkpoint.rows);
  return planCheckpoints(checkpoints, probed ? await loadProbes(settings, rows) : [], settings);
}

export function planCheckpoints(
  checkpoints: readonly Checkpoint[],
  definitions: readonly ProbeDefinition[],
  settings: AnalyzeSettings,
): AnalysisPlan {
  const { only, bundledProbes, seed } = settings;
  const order = orderProblems(checkpoints, seed);
  const geometry = planGeometry(checkpoints, order, settings);
  const symbols =
    bundledProbes && (only.includes("probes") || only.includes("claims"))
      ? planSymbols(checkpoints, order, settings)
      : checkpoints.map(() => ({ modalities: [], hasCode: false, symbols: [] }));
  const wanted = definitions.filter(
    ({ name, bundled }) => only.includes("probes") || (bundled && name in CLAIMED_PROBES),
  );
  const outcomes = wanted.map((definition) => ({
    definition,
    all: setUpProbe(definition, checkpoints, settings),
  }));

  const plans = checkpoints.map((checkpoint, index): CheckpointPlan => {
    const own = outcomes.map(({ definition, all }) => ({ definition, outcome: all[index] }));
    return {
      checkpoint,
      geometry: geometry[index],
      symbols: symbols[index],
      bundled: wanted.filter(({ bundled }) => bundled).map(({ name }) => name),
      ...planProbes(own, checkpoint, order, settings),
    };
  });
  return { checkpoints: plans, jobs: plans.flatMap((plan) => jobsOf(plan, checkpoints[0], settings)) };
}

function planProbes(
  outcomes: { definition: ProbeDefinition; outcome: ProbeSetup | UntestableProbe }[],
  { rows }: Checkpoint,
  order: ProblemOrder,
  { only, controls, seed }: AnalyzeSettings,
): ProbesPlan {
  const plans: ProbesPlan = { probes: [], untestable: [], controlled: [], uncontrolled: [] };
  for (const { definition, outcome } of outcomes) {
    if ("reason" in outcome) {
      plans.untestable.push(outcome);
      continue;
    }
    const scaled = (["knn", "svm"] as const)
      .filter((name) => definition.classifiers.includes(name))
      .map((name) => `${name}_z` as const);
    const complete = <Setup extends ProbeSetup>(plan: ProbePlan<Setup>): ProbePlan<Setup> => {
      if (!only.includes("probes")) return { ...plan, predictors: CLAIMED_PROBES[plan.setup.probe] ?? [] };
      return controls ? withControls(plan, scaled, rows, seed) : plan;
    };
    plans.probes.push(complete(planProbe(outcome, rows, order)));
    for (const control of controls ? new Set(definition.controls) : []) {
      const plan = planControl(outcome, control, rows, order, seed);
      if ("reason" in plan) plans.uncontrolled.push(plan);
      else plans.controlled.push(complete(plan));
    }
  }
  return plans;
}

function jobsOf(plan: CheckpointPlan, base: Checkpoint, settings: AnalyzeSettings): LayerJob[] {
  const { checkpoint, geometry } = plan;
  const { only, controls, seed } = settings;
  const probes = [...plan.probes, ...plan.controlled, ...symbolProbes(plan.symbols)];
  const names = probes.map(({ setup }) => setup.probe);
  const taken = names.find((name, index) => names.indexOf(name) !== index);
  if (taken !== undefined)
    throw new InputError(`Stepscope has a probe named ${taken}. Give yours another name.`);

  const projectedAt = planProjections(checkpoint, settings);
  const inner = innerLayers(checkpoint);
  const storeOf = ({ path, manifest }: Checkpoint): Store => ({ path, manifest });
  return checkpoint.layers.map((layer) => ({
    store: storeOf(checkpoint),
    checkpoint: checkpoint.name,
    layer,
    requests: only.includes("geometry") || inner.includes(layer) ? geometry.requests : [],
    base: storeOf(base),
    paired: isComparable(layer, base, checkpoint) ? geometry.paired : [],
    probes: only.includes("probes") || inner.includes(layer) ? probes : [],
    projected: projectedAt(layer),
    intervals: controls,
    seed,
  }));
}

/** Whether the base has the layer, and the final norm does not make it another thing in the one than in the other. */
function isComparable(layer: number, base: Checkpoint, other: Checkpoint): boolean {
  const [ours, theirs] = [base, other].map(({ manifest }) => manifest.extraction);
  const differs = ours && theirs && ours.final_norm !== theirs.final_norm && layer === ours.blocks;
  return base.layers.includes(layer) && !differs;
}
