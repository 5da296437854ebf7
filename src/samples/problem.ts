import type { Dice } from "./dice.js";
import type { Mark, Space } from "./scene.js";

export interface Step {
  prose: string;
  /** What the step adds to the diagram. A step without marks has no code. */
  marks: Mark[];
}

/** A worked problem. Its question and prose may hold `[[this|that]]` alternatives. */
export interface Problem {
  question: string;
  space: Space;
  steps: Step[];
  /** LaTeX, as it goes in the box. */
  answer: string;
}

export interface Topic {
  name: string;
  kinds: Record<string, (dice: Dice) => Problem>;
}

export const FIND = "[[Find|Compute|Determine|Work out|Calculate]]";
export const SO = "[[so|hence|which gives|and therefore]]";

export function step(prose: string, ...marks: Mark[]): Step {
  return { prose, marks };
}
