import { hasTwoPaths } from "../evaluate/paths.js";
import { type Graded, gradeAlone } from "../evaluate/score.js";
import { judgeFormat } from "../judge/format.js";
import type { Judge } from "../judge/judge.js";
import { userMessage } from "../traces/prompt.js";
import type { Trace } from "../traces/trace.js";

/** The two conditions of δ, which the rules decide. */
export interface Conditions {
  /** Whether the response has an answer in words and a whole program. Neither need be right. */
  two_paths: boolean;
  /** Whether a final answer is stated after both, and is the reference. */
  correct: boolean;
  prediction: string | null;
}

/** Self-Dual's R = δ · format reward. The judge is not asked where δ is 0, and its scores are then null. */
export interface Reward extends Conditions {
  reward: number;
  delta: 0 | 1;
  format: number | null;
  completeness: number | null;
  clarity: number | null;
}

/** For a record that has a usable reference. Throws `NoVerdict`. */
export async function rewardOf(judge: Judge, record: Trace): Promise<Reward> {
  const graded = gradeAlone(record, "self-dual");
  const conditions = conditionsOf(graded);
  if (!conditions.two_paths || !conditions.correct)
    return { reward: 0, delta: 0, format: null, completeness: null, clarity: null, ...conditions };
  const scores = await judgeFormat(judge, userMessage(record), graded.response.text);
  return { reward: scores.format, delta: 1, ...scores, ...conditions };
}

export function conditionsOf({ response, score }: Graded): Conditions {
  const { text, blocks, options, parts, truncated } = response;
  // The last number of a review that settles nothing is a guess, which a policy would learn to make.
  const isStated = score.origin !== "last-value";
  return {
    two_paths: hasTwoPaths(text, { options, parts, truncated, code: blocks }),
    correct: isStated && score.correct === true,
    prediction: isStated ? score.prediction : null,
  };
}
