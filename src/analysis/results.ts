import type { Manifest } from "../store/manifest.js";
import type { Row } from "../store/tables.js";
import type { Projection } from "./projections.js";

export const CLASSIFIERS = ["knn", "svm", "forest"] as const;
export type ClassifierName = (typeof CLASSIFIERS)[number] | "majority";

export const FOLDS = 5;

/** One line of `geometry.csv`. */
export interface GeometryRow {
  checkpoint: string;
  layer: number;
  site: string | null;
  step: number | null;
  n: number;
  metric: "distance" | "erank" | "id";
  value: number | null;
  problems: number;
  /** Why there is no value. */
  note: string | null;
}

/** One line of `probes.csv`. */
export interface ProbeRow {
  checkpoint: string;
  layer: number;
  probe: string;
  classifier: ClassifierName;
  n: number;
  metric: "accuracy" | "balanced_accuracy";
  value: number;
  problems: number;
  /** Set where the solver did not converge. */
  note: string | null;
}

/** A probe as it applies to one checkpoint. */
export interface ProbeSetup {
  checkpoint: string;
  probe: string;
  title: string;
  classifiers: ClassifierName[];
  /** Indices into the store's rows. `labels` and `folds` run alongside. */
  rows: number[];
  labels: Int32Array;
  folds: Int32Array;
  classes: string[];
  problems: number;
  /** Classes with too few problems for the folds. */
  leftOut: string[];
  /** The rows that there were before any sampling. */
  eligible: number;
}

export interface UntestableProbe {
  checkpoint: string;
  probe: string;
  reason: string;
}

/** Out-of-fold classes, alongside `setup.rows`. */
export interface Prediction {
  setup: ProbeSetup;
  layer: number;
  classifier: ClassifierName;
  predicted: Int32Array;
}

export interface Checkpoint {
  name: string;
  manifest: Manifest;
  devices: string[];
  rows: Row[];
  /** The layers that were analysed. */
  layers: number[];
}

export interface Analysis {
  checkpoints: Checkpoint[];
  geometry: GeometryRow[];
  probes: ProbeRow[];
  setups: ProbeSetup[];
  untestable: UntestableProbe[];
  /** Empty unless predictions were asked for. */
  predictions: Prediction[];
  projections: Projection[];
}
