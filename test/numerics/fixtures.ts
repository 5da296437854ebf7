import { readFileSync } from "node:fs";
import type { Task } from "../../src/numerics/classifier.js";
import type { Estimate } from "../../src/numerics/estimate.js";
import { gram } from "../../src/numerics/gram.js";
import type { Matrix } from "../../src/numerics/matrix.js";
import { seededRandom } from "../../src/numerics/random.js";

/** Predictions for the first seed, and scores for each of ten. */
export interface ProbeReference {
  predicted: number[];
  accuracy: number[];
  balancedAccuracy: number[];
}

/** Written by reference/numerics.py. Only some have `svm`, `forest` and `tsne`. */
export interface Fixture {
  matrix: Matrix;
  labels: number[];
  /** One assignment for each seed. */
  folds: number[][];
  geometry: { distance: number; erank: number; id: number; spectrum: number[] };
  pca: { scores: number[][]; explained: number[] };
  tsne: { x: number[]; y: number[]; divergence: number };
  majority: ProbeReference;
  knn: ProbeReference;
  svm: ProbeReference;
  forest: ProbeReference;
}

export const FIXTURES = [
  "wide",
  "wide-spread",
  "wide-offset",
  "tall",
  "tall-spread",
  "tall-offset",
  "tokens",
  "binary",
  "fifty-classes",
];

export function loadFixture(name: string): Fixture {
  const read = (extension: string): Buffer =>
    readFileSync(new URL(`../fixtures/numerics/${name}.${extension}`, import.meta.url));
  const { rows, columns, ...references } = JSON.parse(read("json").toString());
  const data = new Float32Array(Uint8Array.from(read("f32")).buffer);
  return { matrix: { rows, columns, data }, ...references };
}

export async function makeTask(
  matrix: Matrix,
  labels: ArrayLike<number>,
  folds: ArrayLike<number>,
): Promise<Task> {
  return {
    matrix,
    gram: await gram(matrix),
    labels: Int32Array.from(labels),
    classes: Math.max(...Array.from(labels)) + 1,
    folds: Int32Array.from(folds),
    seed: 0,
  };
}

/** One task for each of the fixture's seeds. */
export async function tasksOf({ matrix, labels, folds }: Fixture): Promise<Task[]> {
  const task = await makeTask(matrix, labels, folds[0]);
  return folds.map((assignment, seed) => ({ ...task, folds: Int32Array.from(assignment), seed }));
}

export function makeMatrix(
  rows: number,
  columns: number,
  at: (row: number, column: number) => number,
): Matrix {
  const data = Float32Array.from({ length: rows * columns }, (_, i) =>
    at(Math.floor(i / columns), i % columns),
  );
  return { rows, columns, data };
}

/** Standard normal numbers (Box and Muller). */
export function gaussian(seed: number | string): () => number {
  const random = seededRandom("gaussian", seed);
  return () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** One vector, repeated, with each value off by up to two float32 steps. */
export function roundedCopies(rows: number, columns: number): Matrix {
  const random = seededRandom("copies");
  return makeMatrix(rows, columns, (_, j) => 1000 * Math.sin(j + 1) * (1 + (random() - 0.5) * 2 ** -22));
}

/** Entry i of the k-th cosine vector of length n. These are orthonormal, and for k > 0 they sum to 0. */
export function cosine(n: number, k: number, i: number): number {
  return Math.sqrt((k === 0 ? 1 : 2) / n) * Math.cos((Math.PI * k * (i + 0.5)) / n);
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

export function total(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

export function mean(values: number[]): number {
  return total(values) / values.length;
}

export function relativeError(actual: number | null, expected: number): number {
  return Math.abs((actual ?? NaN) / expected - 1);
}

/** NaN if any difference is, or if the lengths differ. */
export function largestDifference(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  if (actual.length !== expected.length) return NaN;
  return Array.from(actual).reduce(
    (largest, value, i) => Math.max(largest, Math.abs(value - expected[i])),
    0,
  );
}

export function accuracy(labels: ArrayLike<number>, predicted: ArrayLike<number>): number {
  return mean(Array.from(labels, (label, row) => Number(label === predicted[row])));
}

export function standardError(estimate: Estimate | null): number {
  return estimate ? Math.hypot(...estimate.deviations) : NaN;
}
