import type { AnalyzeSettings } from "../../analysis/options.js";
import type { Analysis, Checkpoint } from "../../analysis/results.js";
import type { Figure } from "../charts/figure.js";

/** What every figure is drawn from. */
export interface Context {
  analysis: Analysis;
  settings: AnalyzeSettings;
  /** Those of any checkpoint, ascending. */
  layers: number[];
  /** The base, and then the others; in the order of their training steps if all have one. */
  checkpoints: Checkpoint[];
}

/** A figure, and its name among the others that share its place on the page. */
export interface Choice extends Figure {
  label: string;
}

export const MEASURE_COLUMNS = ["metric", "value", "low", "high", "n", "problems", "note"];

export function contextOf(analysis: Analysis, settings: AnalyzeSettings): Context {
  const [base, ...others] = analysis.checkpoints;
  if (others.every(({ trainingStep }) => trainingStep !== null))
    others.sort((a, b) => (a.trainingStep ?? 0) - (b.trainingStep ?? 0));
  const layers = [...new Set(analysis.checkpoints.flatMap((checkpoint) => checkpoint.layers))].sort(
    (a, b) => a - b,
  );
  return { analysis, settings, layers, checkpoints: [base, ...others] };
}

/** Each checkpoint's rows, in the order of the checkpoints. Those with none are left out. */
export function byCheckpoint<T extends { checkpoint: string }>(
  { checkpoints }: Context,
  rows: readonly T[],
): [string, T[]][] {
  return checkpoints
    .map(({ name }): [string, T[]] => [name, rows.filter(({ checkpoint }) => checkpoint === name)])
    .filter(([, own]) => own.length > 0);
}

/** Smaller panels, and more to a row, where each checkpoint has one of its own and there are many. */
export function checkpointPanelSize({ checkpoints }: Context): Figure["size"] {
  return checkpoints.length > 3
    ? { width: 210, height: 160, columns: 4 }
    : { width: 330, height: 220, columns: 3 };
}
