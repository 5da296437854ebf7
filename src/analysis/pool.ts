import { pathToFileURL } from "node:url";
import { Piscina } from "piscina";
// For its settings, which must be made on the main thread before a worker loads the runtime.
import "../graph/runtime.js";
import { usableMemory } from "../memory.js";
import { packagePath } from "../package.js";
import type { Progress } from "../progress.js";
import { rowCount } from "../store/manifest.js";
import type { LayerJob, LayerResult } from "./layer.js";

/** Runs the jobs on worker threads: at most `workers`, and no more than fit in half of the memory. */
export async function runLayerJobs(
  jobs: LayerJob[],
  workers: number,
  progress: Progress,
): Promise<LayerResult[]> {
  const fitting = Math.floor(usableMemory() / 2 / Math.max(...jobs.map(bytesNeeded)));
  const threads = Math.max(1, Math.min(workers, fitting, jobs.length));
  const pool = new Piscina<LayerJob, LayerResult>({
    // A worker runs JavaScript, so this names the built file even when the caller is the source.
    filename: pathToFileURL(packagePath("dist/analysis/layer.js")).href,
    name: "analyzeLayer",
    minThreads: threads,
    maxThreads: threads,
    // The caller's flags, such as --input-type, need not suit a worker.
    execArgv: [],
  });
  const advance = progress.task("Analysing", jobs.length, "layers");
  const run = async (job: LayerJob): Promise<[LayerJob, LayerResult]> => {
    const result = await pool.run(job);
    advance(1);
    return [job, result];
  };
  // Layers with projections take longest, so they go first and no worker is left alone with one at the end.
  const outcomes = await Promise.allSettled(
    jobs.toSorted((a, b) => b.projected.length - a.projected.length).map(run),
  );
  // Only idle workers are stopped: stopping one inside native code can take the process down.
  await pool.destroy();
  const results = new Map(
    outcomes.map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    }),
  );
  return jobs.flatMap((job) => results.get(job) ?? []);
}

/** The layer, the Gram matrices, and working copies of the largest set of rows. */
function bytesNeeded({ store: { manifest }, setups, projected, groups }: LayerJob): number {
  const paired = [...setups, ...projected].map(({ rows }) => rows.length);
  const largest = Math.max(0, ...paired, ...groups.map(({ rows }) => rows.length));
  const grams = paired.reduce((sum, n) => sum + 8 * n * n, 0);
  return 2e8 + 4 * rowCount(manifest.shards) * manifest.hidden + grams + 24 * largest * manifest.hidden;
}
