import type { Graded } from "../evaluate/score.js";
import type { Judge } from "../judge/judge.js";
import type { Method } from "../traces/generation.js";
import type { BuildSettings } from "./options.js";
import type { Problem } from "./problems.js";
import type { Sides } from "./sides.js";

/** The first of a response's blocks that failed, counted from 1. */
export interface CodeFault {
  block: number;
  error: string;
}

/** A solution that is being checked, and the means to check it. */
export interface Candidate extends Graded {
  judge: Judge;
  /** Runs blocks in order, in one namespace. */
  run: (sources: string[]) => Promise<CodeFault | null>;
  /** For a stage to add to. */
  scores: Record<string, number>;
}

export interface Failure {
  /** One of a few, so that they can be counted. */
  reason: string;
  detail?: string;
  /** Whether another solution is asked for, if a round is left: afresh, or with this one and what was wrong with it. */
  retry: "never" | "afresh" | { feedback: string };
}

/** One check. It may throw `NoVerdict`. */
export interface Stage {
  name: string;
  check: (candidate: Candidate) => Failure | undefined | Promise<Failure | undefined>;
}

export type Status = "kept" | "rejected" | "undecided" | "untried" | "skipped";

/** What sets one paper's data apart. The loop is the same for all. */
export interface Recipe {
  method: Method;
  /** In order: a solution is kept if it passes all. */
  stages: readonly Stage[];
  /** The files that `divide` fills, without their ending. */
  sets: readonly string[];
  /** The problems to try, in their order. It refuses those from which no dataset could come. */
  choose: (problems: readonly Problem[], settings: BuildSettings) => Problem[];
  divide: (
    problemsThatAre: (...statuses: Status[]) => Problem[],
    settings: BuildSettings,
    earlier: Sides,
  ) => Division;
}

export interface Division {
  sets: Record<string, Problem[]>;
  /** Where there is a test set: the earlier runs' sides, with this one's added. */
  sides?: Sides;
  /** What the user should hear of. */
  notes: string[];
}

/** A trainer would teach the model to stop where the token limit did. */
export const WHOLE: Stage = {
  name: "whole",
  check: ({ response }) =>
    response.truncated ? { reason: "the token limit cut it off", retry: "afresh" } : undefined,
};

export function wrongAnswer(prediction: string | null, retry: Failure["retry"]): Failure {
  return prediction === null
    ? { reason: "it has no final answer", retry }
    : { reason: "its final answer is wrong", detail: prediction, retry };
}
