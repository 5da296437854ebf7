import { InputError } from "../errors.js";
import { accuracy, balancedAccuracy } from "../numerics/scores.js";
import type { Progress } from "../progress.js";
import { chooseLayers } from "../store/layers.js";
import { openStore } from "../store/read.js";
import type { LayerJob, LayerResult } from "./layer.js";
import type { AnalyzeSettings } from "./options.js";
import { runLayerJobs } from "./pool.js";
import { loadProbes } from "./probe-definitions.js";
import { setUpProbe } from "./probe-setup.js";
import type {
  Analysis,
  Checkpoint,
  ClassifierName,
  GeometryRow,
  Prediction,
  ProbeRow,
  ProbeSetup,
  UntestableProbe,
} from "./results.js";
import { planProjections } from "./projections.js";
import { stepGroups } from "./row-sets.js";
import { steadySigns } from "./signs.js";

/** What will be measured, settled before any state is read. */
export interface AnalysisPlan {
  checkpoints: Checkpoint[];
  setups: ProbeSetup[];
  untestable: UntestableProbe[];
  jobs: LayerJob[];
}

export async function planAnalysis(settings: AnalyzeSettings): Promise<AnalysisPlan> {
  const { stores, only, seed } = settings;
  const checkpoints = await openCheckpoints(settings);
  const definitions = only.includes("probes")
    ? await loadProbes(
        settings,
        checkpoints.flatMap(({ rows }) => rows),
      )
    : [];
  const outcomes = definitions.flatMap((probe) => setUpProbe(probe, checkpoints, settings));
  const setups = outcomes.filter((outcome) => "rows" in outcome);

  const jobs = checkpoints.flatMap(({ name, manifest, rows, layers }, index): LayerJob[] => {
    const groups = only.includes("geometry") ? stepGroups(rows) : [];
    const projectedAt = planProjections(checkpoints[index], settings);
    return layers.map((layer) => ({
      store: { path: stores[index], manifest },
      checkpoint: name,
      layer,
      groups,
      setups: setups.filter(({ checkpoint }) => checkpoint === name),
      projected: projectedAt(layer),
      seed,
    }));
  });
  return { checkpoints, setups, untestable: outcomes.filter((outcome) => "reason" in outcome), jobs };
}

export async function measure(
  plan: AnalysisPlan,
  settings: AnalyzeSettings,
  progress: Progress,
): Promise<Analysis> {
  const { checkpoints, setups, untestable, jobs } = plan;
  const results = await runLayerJobs(jobs, settings.workers, progress);
  const predictions = jobs.flatMap((job, index) => predictionsOf(job, results[index]));
  const projections = results.flatMap((result) => result.projections);
  steadySigns(projections, checkpoints);
  return {
    checkpoints,
    setups,
    untestable,
    geometry: jobs.flatMap((job, index) => geometryRows(job, results[index])),
    probes: predictions.flatMap(probeRows),
    controls: { geometry: [], probes: [], setups: [], untestable: [], paired: [] },
    symbols: { counts: [], scores: [] },
    claims: [],
    predictions: settings.predictions ? predictions : [],
    projections,
  };
}

async function openCheckpoints({ stores, names, layers }: AnalyzeSettings): Promise<Checkpoint[]> {
  if (names && names.length !== stores.length)
    throw new InputError("--names must give one name for each store.");
  const checkpoints: Checkpoint[] = [];
  for (const [index, path] of stores.entries()) {
    const { manifest, devices, rows, traces, name: own } = await openStore(path);
    const name = names?.[index] ?? own;
    if (checkpoints.some((checkpoint) => checkpoint.name === name)) {
      throw new InputError(
        `Two stores are named ${name}. Tell them apart with --names, as in --names base,sft.`,
      );
    }
    const chosen = chooseLayers(layers ?? manifest.layers, manifest.layers, `The store ${path}`);
    const numbered = [name, own].map((text) => /checkpoint[-_](\d+)$/.exec(text)).find(Boolean);
    const trainingStep = manifest.training_step ?? (numbered ? Number(numbered[1]) : null);
    checkpoints.push({ name, path, trainingStep, manifest, devices, rows, traces, layers: chosen });
  }
  return checkpoints;
}

function geometryRows({ checkpoint, layer, groups }: LayerJob, { geometry }: LayerResult): GeometryRow[] {
  return groups.flatMap(({ site, step, rows: { length: n }, problems }, index) =>
    (["distance", "erank", "id"] as const).map((metric) => {
      const value = n < 2 ? null : geometry[index][metric];
      const note = n < 2 ? "only one row" : value === null ? "all rows are the same" : null;
      return { checkpoint, layer, site, step, n, metric, value, low: null, high: null, problems, note };
    }),
  );
}

function predictionsOf(
  { layer, setups }: LayerJob,
  { probes }: LayerResult,
): (Prediction & { classifier: ClassifierName; converged: boolean })[] {
  return setups.flatMap((setup, index) =>
    setup.classifiers.map((classifier, place) => ({ setup, layer, classifier, ...probes[index][place] })),
  );
}

function probeRows({
  setup,
  layer,
  classifier,
  predicted,
  converged,
}: Prediction & { classifier: ClassifierName; converged: boolean }): ProbeRow[] {
  const { checkpoint, probe, labels, problems } = setup;
  const shared = {
    checkpoint,
    layer,
    probe,
    classifier,
    n: labels.length,
    low: null,
    high: null,
    problems,
    note: converged ? null : "did not converge",
  };
  return [
    { ...shared, metric: "accuracy", value: accuracy(labels, predicted) },
    { ...shared, metric: "balanced_accuracy", value: balancedAccuracy(labels, predicted) },
  ];
}
