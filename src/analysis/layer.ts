import type { Matrix } from "../numerics/matrix.js";
import type { Store } from "../store/layout.js";
import { readLayer } from "../store/read.js";
import { answer, compare, type Measurements, type PairedMeasurements } from "./geometry-layer.js";
import type { PairedSample, Request } from "./geometry-plan.js";
import { type ProbeResult, readsRawStates, runProbe } from "./probe-layer.js";
import type { ProbePlan } from "./probe-plan.js";
import { project, type ProjectedRows, type Projection } from "./projections.js";
import { States } from "./states.js";

/** All that is measured on one layer of one store. A worker thread does one at a time. */
export interface LayerJob {
  store: Store;
  checkpoint: string;
  layer: number;
  requests: Request[];
  /** The store that `paired` compares this one with. */
  base: Store;
  paired: PairedSample[];
  probes: ProbePlan[];
  projected: ProjectedRows[];
  intervals: boolean;
  seed: number;
}

export interface LayerResult {
  /** Alongside the job's requests. */
  measurements: Measurements[];
  /** Alongside the job's paired samples. */
  comparisons: PairedMeasurements[];
  /** By the probe's name. */
  probes: Map<string, ProbeResult>;
  projections: Projection[];
}

/** The sets of rows whose Gram matrices are kept while a job runs. */
export function sharedSets({ store, requests, probes }: LayerJob): number[][] {
  return [
    ...probes.filter(readsRawStates).map(({ setup }) => setup.rows),
    ...requests.map(({ rows }) => rows).filter((rows) => rows.length <= store.manifest.hidden),
  ];
}

export async function analyzeLayer(
  job: LayerJob,
  read: (store: Store, layer: number) => Matrix = readLayer,
): Promise<LayerResult> {
  const { checkpoint, layer, requests, paired, probes, projected, intervals, seed } = job;
  const states = new States(read(job.store, layer), sharedSets(job));
  const result: LayerResult = { measurements: [], comparisons: [], probes: new Map(), projections: [] };
  for (const request of requests) result.measurements.push(await answer(request, states, intervals));
  if (paired.length > 0) {
    const base = new States(read(job.base, layer), []);
    for (const sample of paired) result.comparisons.push(await compare(sample, states, base));
  }
  for (const plan of probes) result.probes.set(plan.setup.probe, await runProbe(plan, states, seed));
  for (const set of projected)
    result.projections.push(...project({ checkpoint, layer }, set, await states.gram(set.rows), seed));
  return result;
}
