import { affinities, type Affinities } from "./affinities.js";
import type { Gram } from "./gram.js";
import { pca } from "./pca.js";
import { Quadtree } from "./quadtree.js";
import { seededRandom } from "./random.js";
import { dot } from "./vector.js";

export interface TsneOptions {
  /** The start comes from PCA, so the seed matters only where the rows have no second component. */
  seed: number;
  /** 30 by default. Lowered to (n − 1) / 3 where there are too few rows. */
  perplexity?: number;
}

export interface Embedding {
  x: Float64Array;
  y: Float64Array;
  /** KL(P ‖ Q), in nats. */
  divergence: number;
}

interface Phase {
  iterations: number;
  exaggeration: number;
  momentum: number;
}

// scikit-learn's defaults.
const EARLY: Phase = { iterations: 250, exaggeration: 12, momentum: 0.5 };
const LATE: Phase = { iterations: 750, exaggeration: 1, momentum: 0.8 };
const START_SPREAD = 1e-4;
const MIN_GAIN = 0.01;

/** Barnes-Hut t-SNE (van der Maaten, 2014), or null where all rows are the same. */
export function tsne(gram: Gram, { seed, perplexity = 30 }: TsneOptions): Embedding | null {
  if (!(perplexity >= 1)) throw new RangeError(`The perplexity must be at least 1, not ${perplexity}.`);
  const points = startingPoints(gram, seed);
  if (points === null) return null;
  const p = affinities(gram, Math.max(1, Math.min(perplexity, (gram.n - 1) / 3)));
  descend(points, p, EARLY);
  descend(points, p, LATE);
  const x = points.filter((_, i) => i % 2 === 0);
  const y = points.filter((_, i) => i % 2 === 1);
  return { x, y, divergence: divergence(p, x, y) };
}

/** KL(P ‖ Q), with Q normalised over every pair rather than by the tree's estimate. */
export function divergence({ starts, others, values }: Affinities, x: Float64Array, y: Float64Array): number {
  const kernel = (i: number, j: number): number => 1 / (1 + (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2);
  let kernels = 0;
  let total = 0;
  for (let i = 0; i < x.length; i++) {
    for (let j = 0; j < i; j++) kernels += kernel(i, j);
    for (let pair = starts[i]; pair < starts[i + 1]; pair++) {
      total += values[pair] * Math.log(values[pair] / kernel(i, others[pair]));
    }
  }
  return 2 * total + Math.log(2 * kernels);
}

/** Interleaved: x₀, y₀, x₁, y₁, … */
function startingPoints(gram: Gram, seed: number): Float64Array | null {
  const projection = pca(gram, 2);
  if (projection === null) return null;
  const [x, y] = projection.scores;
  const scale = START_SPREAD / Math.sqrt(dot(x, x) / gram.n);
  const random = seededRandom("tsne", seed);
  const points = new Float64Array(2 * gram.n);
  for (let i = 0; i < gram.n; i++) {
    points[2 * i] = scale * x[i];
    // Points that start on a line would never leave it.
    points[2 * i + 1] = projection.explained[1] > 0 ? scale * y[i] : 1e-3 * START_SPREAD * (random() - 0.5);
  }
  return points;
}

/** Gradient descent with momentum, and a gain for each coordinate that grows while its direction holds. */
function descend(points: Float64Array, p: Affinities, { iterations, exaggeration, momentum }: Phase): void {
  const rate = Math.max(points.length / 2 / EARLY.exaggeration / 4, 50);
  const tree = new Quadtree(points);
  const attraction = new Float64Array(points.length);
  const repulsion = new Float64Array(points.length);
  const velocity = new Float64Array(points.length);
  const gains = new Float64Array(points.length).fill(1);
  for (let iteration = 0; iteration < iterations; iteration++) {
    attract(points, p, attraction);
    const normaliser = tree.repel(repulsion);
    for (let i = 0; i < points.length; i++) {
      const gradient = 4 * (exaggeration * attraction[i] - repulsion[i] / normaliser);
      gains[i] = velocity[i] * gradient < 0 ? gains[i] + 0.2 : Math.max(0.8 * gains[i], MIN_GAIN);
      velocity[i] = momentum * velocity[i] - rate * gains[i] * gradient;
      points[i] += velocity[i];
    }
  }
}

/** Writes Σⱼ pᵢⱼ (yᵢ − yⱼ) / (1 + ‖yᵢ − yⱼ‖²). */
function attract(points: Float64Array, { starts, others, values }: Affinities, forces: Float64Array): void {
  for (let i = 0; i < starts.length - 1; i++) {
    const x = points[2 * i];
    const y = points[2 * i + 1];
    let forceX = 0;
    let forceY = 0;
    for (let pair = starts[i], end = starts[i + 1]; pair < end; pair++) {
      const other = others[pair] << 1;
      const dx = x - points[other];
      const dy = y - points[other | 1];
      const weight = values[pair] / (1 + dx * dx + dy * dy);
      forceX += weight * dx;
      forceY += weight * dy;
      forces[other] -= weight * dx;
      forces[other | 1] -= weight * dy;
    }
    // Pairs point to earlier rows, so nothing has been added to this one yet.
    forces[2 * i] = forceX;
    forces[2 * i + 1] = forceY;
  }
}
