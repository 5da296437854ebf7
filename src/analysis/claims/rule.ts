import type { Estimate } from "../../numerics/estimate.js";
import type { ClaimPart } from "./claim.js";
import type { Evidence } from "./evidence.js";

export interface Effect {
  estimate: Estimate;
  problems: number;
}

/** Thrown where the stores lack what a part needs. Its message says what. */
export class Missing extends Error {}

/** By default a part needs its effect above 0. */
export interface PartRule
  extends Pick<ClaimPart, "name" | "title" | "unit">, Partial<Pick<ClaimPart, "expected" | "threshold">> {
  /** `base` is undefined for the first checkpoint. */
  measure: (evidence: Evidence, base: Evidence | undefined) => Effect;
}

export interface ClaimRule {
  finding: string;
  paper: PartRule[];
  controls: PartRule[];
  /** What always limits the claim. */
  caveats?: string[];
}
