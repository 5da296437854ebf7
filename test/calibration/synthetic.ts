import { analyzeLayer } from "../../src/analysis/layer.js";
import { assemble } from "../../src/analysis/measure.js";
import { type AnalyzeOptions, analyzeOptionsSchema } from "../../src/analysis/options.js";
import { planCheckpoints } from "../../src/analysis/plan.js";
import { loadProbes } from "../../src/analysis/probe-definitions.js";
import type { Analysis, Checkpoint } from "../../src/analysis/results.js";
import { seededRandom } from "../../src/numerics/random.js";
import type { Row } from "../../src/store/tables.js";
import { gaussian, range } from "../numerics/fixtures.js";

export type Vector = number[];

/** A row, with its state at layers 1 and up. The embedding and the last layer, which no claim reads, are left out. */
export type Point = Row & { states: Vector[] };

/** One run's randomness. What is `named` is drawn once, as a token's embedding or a problem's own offset is. */
export class Draws {
  readonly uniform;
  readonly normal;
  readonly #named = new Map<string, Vector>();

  constructor(
    seed: string,
    readonly width: number,
  ) {
    this.uniform = seededRandom("calibration", seed);
    this.normal = gaussian(seed);
  }

  integer(least: number, most: number) {
    return least + Math.floor(this.uniform() * (most - least + 1));
  }

  /** From 0 to `count` − 1, with Zipf's frequencies. */
  zipf(count: number) {
    return Math.floor((count + 1) ** this.uniform()) - 1;
  }

  fresh(): Vector {
    return range(this.width).map(this.normal);
  }

  named(name: string): Vector {
    if (!this.#named.has(name)) this.#named.set(name, this.fresh());
    return this.#named.get(name)!;
  }

  /** Noise of unit variance for two layers. Some is the problem's and some the row's, as in a residual stream. */
  noise(problem: string): Vector[] {
    const own = mix([0.5, this.named(problem)], [0.7, this.fresh()]);
    return range(2).map(() => mix([1, own], [Math.sqrt(0.26), this.fresh()]));
  }
}

/** Σ weight · vector */
export function mix(...terms: [number, Vector][]): Vector {
  const total = terms[0][1].map(() => 0);
  for (const [weight, vector] of terms) for (let j = 0; j < total.length; j++) total[j] += weight * vector[j];
  return total;
}

export function problems(count: number) {
  return range(count).map((index) => ({ trace: `p${index}`, group: `p${index}` }));
}

/** The whole of `analyze` but for the disk, the threads and the report. */
export async function analyzeInMemory(
  stores: Point[][],
  options: Partial<AnalyzeOptions>,
): Promise<Analysis> {
  const names = stores.map((_, index) => String(index));
  const settings = analyzeOptionsSchema.parse({ stores: names, out: ".", ...options });
  const checkpoints = stores.map((rows, index): Checkpoint => {
    const layers = rows[0].states.map((_, layer) => layer + 1);
    const shape = {
      hidden: rows[0].states[0].length,
      layers: [...layers, layers.length + 1],
      shards: [rows.length],
    };
    const manifest = { format: 1 as const, stepscope: "", ...shape, fingerprint: {}, skipped: [], notes: [] };
    return {
      name: names[index],
      path: names[index],
      trainingStep: null,
      manifest,
      devices: [],
      rows,
      traces: [],
      layers,
    };
  });
  const plan = planCheckpoints(checkpoints, await loadProbes(settings, stores.flat()), settings);
  const results = [];
  for (const job of plan.jobs) {
    results.push(
      await analyzeLayer(job, ({ path, manifest: { hidden } }, layer) => {
        const rows = stores[Number(path)];
        const data = new Float32Array(rows.length * hidden);
        rows.forEach(({ states }, row) => data.set(states[layer - 1], row * hidden));
        return { rows: rows.length, columns: hidden, data };
      }),
    );
  }
  return assemble(plan, results, settings);
}
