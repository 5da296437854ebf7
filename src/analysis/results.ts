import type { Manifest } from "../store/manifest.js";
import type { Row, StoredTrace } from "../store/tables.js";
import type { Claim } from "./claims/claim.js";
import type { Projection } from "./projections.js";
import type { SymbolResults } from "./symbols/results.js";

export const CLASSIFIERS = ["knn", "svm", "forest"] as const;
export type ClassifierName = (typeof CLASSIFIERS)[number] | "majority";

/**
 * - `knn_z`, `svm_z`: on states that are z-scored inside each fold.
 * - `token_identity`, `position`: baselines that see only the token's id, or only its place. The same at every layer.
 * - `control_task`: `svm_z` on a random label for each token id (Hewitt and Liang, 2019).
 */
export type ControlName = "knn_z" | "svm_z" | "token_identity" | "position" | "control_task";

/** All that the `classifier` column can hold. */
export type PredictorName = ClassifierName | ControlName;

export const FOLDS = 5;

/** As GeoMathCode measures them, on all of a group's rows. */
export type PaperMetric = "distance" | "erank" | "id";

/**
 * - `relative_distance`: `distance` over the rows' mean norm.
 * - `top_share`: the largest eigenvalue's share of the variance.
 * - `twonn`: the TwoNN dimension, on one row a problem, without near-duplicates.
 * - `*_equal_n`: on one row a problem and the same n in every checkpoint and every group with enough problems.
 */
export type ControlMetric =
  "relative_distance" | "top_share" | "twonn" | "erank_equal_n" | "id_equal_n" | "twonn_equal_n";

export type GeometryMetric = PaperMetric | ControlMetric;

/** A 95% interval over problems. Both ends are null with too few problems, no value, or the controls off. */
export interface Bounds {
  low: number | null;
  high: number | null;
}

/** What was measured on one site at one step number, in one layer. */
interface GroupRow<Metric> extends Bounds {
  checkpoint: string;
  layer: number;
  site: string | null;
  step: number | null;
  /** The rows that this metric used. */
  n: number;
  metric: Metric;
  value: number | null;
  problems: number;
  /** Why there is no value. */
  note: string | null;
}

/** One line of `geometry.csv`. */
export type GeometryRow = GroupRow<GeometryMetric>;

/**
 * - `cka`: debiased linear CKA. 1 is the same geometry up to rotation and scale; 0 is unrelated.
 * - `mean_shift`: the mean Euclidean distance between a token's two states.
 * - `relative_shift`: `mean_shift` over the base's mean norm.
 */
export type PairedMetric = "cka" | "mean_shift" | "relative_shift";

/** One line of `paired.csv`: a checkpoint against the base, where both read the same tokens. */
export interface PairedRow extends GroupRow<PairedMetric> {
  base: string;
}

export type ProbeMetric = "accuracy" | "balanced_accuracy";

/** One line of `probes.csv`. */
export interface ProbeRow<Name extends PredictorName = ClassifierName> extends Bounds {
  checkpoint: string;
  layer: number;
  probe: string;
  classifier: Name;
  n: number;
  metric: ProbeMetric;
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

/**
 * - `position_matched`: only rows that leave the classes equally common in every bin of token positions.
 * - `unseen_tokens`: folds split token ids, so each row is tested on a token that training never saw.
 */
export const PROBE_CONTROLS = ["position_matched", "unseen_tokens"] as const;
export type ProbeControl = (typeof PROBE_CONTROLS)[number];

/** A probe run again with one explanation removed. Its name is `of`, a slash and `control`. */
export interface ControlledSetup extends ProbeSetup {
  /** The probe that it checks. */
  of: string;
  control: ProbeControl;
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
  classifier: PredictorName;
  predicted: Int32Array;
}

export interface Checkpoint {
  name: string;
  /** The store's folder, to which a trace's `images` are relative. */
  path: string;
  /** The manifest's `training_step`, else the number in a name like `checkpoint-500`, else null. */
  trainingStep: number | null;
  manifest: Manifest;
  devices: string[];
  rows: Row[];
  traces: StoredTrace[];
  /** The layers that were analysed. */
  layers: number[];
}

/** What the controls add. The tables on disk hold these rows after the paper's. All empty with the controls off. */
export interface Controls {
  /** Every `ControlMetric`. */
  geometry: GeometryRow[];
  /** Every `ControlName` for the probes in `Analysis.setups`, and all scores of those in `setups` here. */
  probes: ProbeRow<PredictorName>[];
  setups: ControlledSetup[];
  untestable: UntestableProbe[];
  paired: PairedRow[];
}

/** `geometry`, `probes`, `setups` and `untestable` are as the paper measures them: `PaperMetric`s, on raw states. */
export interface Analysis {
  checkpoints: Checkpoint[];
  geometry: GeometryRow[];
  probes: ProbeRow[];
  setups: ProbeSetup[];
  untestable: UntestableProbe[];
  controls: Controls;
  /** Table 5. Its probes are here, and not in `probes` or `setups`. */
  symbols: SymbolResults;
  /** For each checkpoint in turn, in the paper's order. Empty unless claims were asked for. */
  claims: Claim[];
  /** Empty unless predictions were asked for. */
  predictions: Prediction[];
  projections: Projection[];
}
