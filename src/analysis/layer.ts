import { type Classifier, majority } from "../numerics/classifier.js";
import { forest } from "../numerics/forest.js";
import { type Geometry, geometry } from "../numerics/geometry.js";
import { type Gram, gram, subGram } from "../numerics/gram.js";
import { knn } from "../numerics/knn.js";
import { type Matrix, selectRows } from "../numerics/matrix.js";
import { svm } from "../numerics/svm.js";
import type { Store } from "../store/layout.js";
import { readLayer } from "../store/read.js";
import { project, type ProjectedRows, type Projection } from "./projections.js";
import type { ClassifierName, ProbeSetup } from "./results.js";
import type { StepGroup } from "./row-sets.js";

/** All that is measured on one layer of one store. A worker thread does one at a time. */
export interface LayerJob {
  store: Store;
  checkpoint: string;
  layer: number;
  groups: StepGroup[];
  setups: ProbeSetup[];
  projected: ProjectedRows[];
  seed: number;
}

export interface LayerResult {
  /** Alongside the job's groups. */
  geometry: Geometry[];
  /** Alongside the job's setups, and each one's classifiers. */
  probes: { predicted: Int32Array; converged: boolean }[][];
  projections: Projection[];
}

const CLASSIFY: Record<ClassifierName, Classifier> = { knn, svm, forest, majority };

export async function analyzeLayer(job: LayerJob): Promise<LayerResult> {
  const { checkpoint, layer, groups, setups, projected, seed } = job;
  const states = readLayer(job.store, layer);
  const result: LayerResult = { geometry: [], probes: [], projections: [] };
  for (const { rows } of groups) result.geometry.push(await geometry(selectRows(states, rows)));

  const gramOf = sharedGrams(
    states,
    setups.map(({ rows }) => rows),
  );
  for (const { rows, labels, classes, folds, classifiers } of setups) {
    const task = {
      matrix: selectRows(states, rows),
      gram: await gramOf(rows),
      labels,
      classes: classes.length,
      folds,
      seed,
    };
    result.probes.push(classifiers.map((name) => CLASSIFY[name](task)));
  }

  for (const set of projected)
    result.projections.push(...project({ checkpoint, layer }, set, await gramOf(set.rows), seed));
  return result;
}

/** Rows that lie within one of `sets` take their Gram matrix from the largest such set's, which is formed once. */
function sharedGrams(states: Matrix, sets: number[][]): (rows: number[]) => Promise<Gram> {
  const parents = sets
    .toSorted((a, b) => b.length - a.length)
    .map((rows) => ({
      rows,
      places: new Map(rows.map((row, place) => [row, place])),
      gram: undefined as Gram | undefined,
    }));
  return async (rows) => {
    const parent = parents.find(({ places }) => rows.every((row) => places.has(row)));
    if (!parent) return gram(selectRows(states, rows));
    parent.gram ??= await gram(selectRows(states, parent.rows));
    if (rows.length === parent.rows.length) return parent.gram;
    return subGram(
      parent.gram,
      rows.map((row) => parent.places.get(row) ?? -1),
    );
  };
}
