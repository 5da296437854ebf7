import { InputError } from "../errors.js";
import { poseProblems } from "./catalogue.js";
import { writeBlocks } from "./code/blocks.js";
import { Dice } from "./dice.js";
import type { Problem } from "./problem.js";

export interface SampleRecord {
  id: string;
  question: string;
  response: string;
  answer: string;
  topic: string;
  /** The template that the problem was made from. */
  kind: string;
  synthetic: true;
}

const CLOSING = "[[The answer is|Answer:|So the answer is|The result is|Final answer:]]";

/** Worked geometry problems with plotting code, made from templates. A smaller count gives a prefix. */
export function sampleRecords({ count, seed = 0 }: { count: number; seed?: number }): SampleRecord[] {
  if (!Number.isInteger(count) || count < 0) {
    throw new InputError(`The number of samples must be a whole number, 0 or more, not ${count}.`);
  }
  return poseProblems(count, seed).map((problem, index) => ({
    id: `synthetic-${String(index + 1).padStart(4, "0")}`,
    question: problem.question,
    response: writeResponse(problem, new Dice("response", seed, index)),
    answer: problem.answer,
    topic: problem.topic,
    kind: problem.kind,
    synthetic: true,
  }));
}

function writeResponse({ steps, space, answer }: Problem, dice: Dice): string {
  const blocks = writeBlocks(
    steps.map((step) => step.marks),
    space,
    dice,
  );
  const paragraphs = steps.map(({ prose }, index) => {
    const heading = `Step ${index + 1}: ${prose}`;
    return blocks[index] ? [heading, "step_code:", "```python", blocks[index], "```"].join("\n") : heading;
  });
  return [...paragraphs, `${dice.phrase(CLOSING)} $\\boxed{${answer}}$`].join("\n\n");
}
