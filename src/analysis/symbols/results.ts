import type { Bounds, ClassifierName, PredictorName, ProbeMetric, ProbeRow } from "../results.js";

export const SYMBOLS = [
  "frac",
  "sqrt",
  "circ",
  "triangle",
  "angle",
  "begincases",
  "sin",
  "overrightarrow",
] as const;
export type SymbolName = (typeof SYMBOLS)[number];

/** Which pooled rows a probe reads: `code_pooled` or `image_pooled`. */
export type Modality = "code" | "image";

/** How common a symbol is among the problems that a checkpoint has pooled rows for. */
export interface SymbolCount {
  checkpoint: string;
  symbol: SymbolName;
  problems: number;
  /** The problems whose question has the symbol. */
  present: number;
  /** `present` / `problems` */
  prevalence: number;
  /** The problems whose code spells the symbol, by its name or sign. */
  spelled: number;
  /** Why the symbol was not probed, as in "too rare: in 2 of 64 problems". Null where it was. */
  note: string | null;
}

/** One score in `symbols.csv`. */
export interface SymbolScore extends Bounds {
  checkpoint: string;
  /** Null for the mean over the layers that the claims average: the cells of the paper's Table 5. */
  layer: number | null;
  /** `mean` is over the symbols that were probed. */
  symbol: SymbolName | "mean";
  modality: Modality;
  classifier: ClassifierName;
  n: number;
  metric: ProbeMetric;
  value: number;
  problems: number;
  /** Null for `mean`. */
  prevalence: number | null;
  /** Set where a solver did not converge. */
  note: string | null;
}

/** All empty where no store has pooled rows with questions. */
export interface SymbolResults {
  counts: SymbolCount[];
  scores: SymbolScore[];
  /** The lines that the symbols add to `probes.csv`: `symbol-frac-code`, `symbol-frac-image/unspelled` and so on. */
  probes: ProbeRow<PredictorName>[];
}
