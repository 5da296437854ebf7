import type { Bounds } from "../results.js";

export const CLAIM_IDS = ["separation", "depth", "sft", "syntax", "abstraction", "modality"] as const;
export type ClaimId = (typeof CLAIM_IDS)[number];

export type Verdict = "supported" | "contradicted" | "inconclusive" | "untestable";

/** One inequality that a claim needs: `effect` is on the `expected` side of `threshold`. */
export interface ClaimPart extends Bounds {
  /** Stable, and unique within its claim, as in `distance_rises`. */
  name: string;
  /** What `effect` is, in words. */
  title: string;
  /** False for the paper's measure, true for a control. */
  controlled: boolean;
  /** `log_ratio` is a natural logarithm; `score` is a difference of two scores that run from 0 to 1. */
  unit: "log_ratio" | "score";
  expected: "above" | "below";
  threshold: number;
  /** Null, like `low` and `high`, where the part is untestable. */
  effect: number | null;
  problems: number;
  verdict: Verdict;
  /** What an untestable part lacks. */
  missing: string | null;
  /** The title, effect, interval and number of problems, as one plain sentence. */
  sentence: string;
}

/** One entry of `claims.json`. */
export interface Claim {
  id: ClaimId;
  checkpoint: string;
  /** For `sft`, the checkpoint that it is compared with. Otherwise null. */
  base: string | null;
  /** What the paper finds, as a sentence. */
  finding: string;
  /** The verdict as the paper measures it. */
  paper: Verdict;
  /** The verdict under controls. */
  controlled: Verdict;
  /** For each verdict, the sentence of the part that decides it. */
  sentences: { paper: string; controlled: string };
  /** What a reader must know to weigh the verdicts. */
  caveats: string[];
  parts: ClaimPart[];
}
