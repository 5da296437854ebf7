import { pathToFileURL } from "node:url";
import { Piscina } from "piscina";
import { InputError } from "../errors.js";
import { untilFault } from "../faults.js";
// For its settings, which must be made on the main thread before a worker loads the runtime.
import "../graph/runtime.js";
import { usableMemory } from "../memory.js";
import { packagePath } from "../package.js";
import type { Progress } from "../progress.js";
import { rowCount } from "../store/manifest.js";
import { type LayerJob, type LayerResult, sharedSets } from "./layer.js";
import type { LayerOutcome } from "./worker.js";

/** Runs the jobs on worker threads: at most `workers`, and no more than fit in half of the memory. */
export async function runLayerJobs(
  jobs: LayerJob[],
  workers: number,
  progress: Progress,
): Promise<LayerResult[]> {
  const fitting = Math.floor(usableMemory() / 2 / Math.max(...jobs.map(bytesNeeded)));
  const threads = Math.max(1, Math.min(workers, fitting, jobs.length));
  const pool = new Piscina<LayerJob, LayerOutcome>({
    // A worker runs JavaScript, so this names the built file even when the caller is the source.
    filename: pathToFileURL(packagePath("dist/analysis/worker.js")).href,
    minThreads: threads,
    maxThreads: threads,
    // The caller's flags, such as --input-type, need not suit a worker.
    execArgv: [],
  });
  const advance = progress.task("Analysing", jobs.length, "layers");
  const results = new Map<LayerJob, LayerResult>();
  // Layers with projections take longest, so they go first and no worker is left alone with one at the end.
  const inTurn = jobs.toSorted((a, b) => b.projected.length - a.projected.length);
  try {
    await untilFault(inTurn, threads, async (job) => {
      const outcome = await pool.run(job);
      if ("refusal" in outcome) throw new InputError(outcome.refusal);
      results.set(job, outcome);
      advance(1);
    });
  } finally {
    // Only idle workers are stopped: stopping one inside native code can take the process down.
    await pool.destroy();
  }
  return jobs.flatMap((job) => results.get(job) ?? []);
}

/** The layers, the Gram matrices that are kept, and working copies of the largest set of rows and its Gram matrix. */
function bytesNeeded(job: LayerJob): number {
  const { store, base, requests, paired, probes, projected } = job;
  const stores = paired.length > 0 ? [store, base] : [store];
  const layers = stores.reduce(
    (sum, { manifest }) => sum + 4 * rowCount(manifest.shards) * manifest.hidden,
    0,
  );
  const kept = sharedSets(job).reduce((sum, { length }) => sum + 8 * length ** 2, 0);
  const largest = (sets: { rows: number[] }[]): number => Math.max(0, ...sets.map(({ rows }) => rows.length));
  const local = requests.filter(({ quantity }) => quantity !== "spread");
  const squared = largest([...probes.map(({ setup }) => setup), ...projected, ...paired, ...local]);
  return (
    2e8 +
    layers +
    kept +
    16 * squared ** 2 +
    28 * Math.max(squared, largest(requests)) * store.manifest.hidden
  );
}
