import type { LayerResult } from "./layer.js";
import type { CheckpointPlan } from "./plan.js";

/** What was planned for one checkpoint, and what each of its layers gave. */
export interface Findings extends CheckpointPlan {
  /** By layer, in ascending order. */
  results: Map<number, LayerResult>;
}
