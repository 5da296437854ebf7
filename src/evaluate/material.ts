import { join } from "node:path";
import type { Block, Problem } from "../judge/scores.js";
import { isInterleaved, joinParts } from "../traces/chat.js";
import { spelling } from "../traces/fields.js";
import { isFreeForm } from "../traces/generation.js";
import { problemText } from "../traces/prompt.js";
import type { Trace } from "../traces/trace.js";
import { readAnswer } from "./answer.js";
import { readChoice } from "./choices.js";
import { LONGEST_FORMULA, normalise } from "./notation.js";
import { taggedParts } from "./parts.js";
import { resultOf } from "./prediction.js";
import type { Graded, GradedFile } from "./score.js";
import { variablesOf } from "./valuation.js";

/** A scored record, as a judge or a person is shown it. */
export interface Material extends Graded {
  problem: Problem;
  blocks: Block[];
  /** Only an open question's answer needs a judge. */
  kind: "choice" | "number" | "open";
}

export function materialOf({
  graded,
  executed = "",
}: Pick<GradedFile, "graded"> & { executed?: string }): Material[] {
  return graded.flatMap(({ response, score }) => {
    const { record, options, results } = response;
    const { reference, correct } = score;
    if (correct === null || reference === null) return [];
    const question = problemText(record);
    const problem = {
      question,
      images: record.images,
      answer: reference,
      solution: workingOf(record, reference),
    };
    const blocks = response.blocks.map((block, index) => {
      const result = results?.[index] ?? resultOf(block, response);
      const figures = (result?.images ?? []).map((image) => join(executed, image));
      return {
        source: block.source,
        result: result && { stdout: result.stdout, error: result.error, figures },
      };
    });
    return [{ response, score, problem, blocks, kind: kindOf(reference, options) }];
  });
}

/** The rules may miss an answer in words, but not one that a method puts in its place or that a cut took away. */
export function mayHaveAnswer({ response: { text, method, truncated }, score }: Graded): boolean {
  return score.prediction !== null || (isFreeForm(method) && !truncated && text.trim() !== "");
}

/** Whether a judge, and not the rules, has the last word on its answer. */
export function needsJudge(material: Material): boolean {
  return !material.score.correct && material.kind === "open" && mayHaveAnswer(material);
}

/** From `solution` or MathCanvas's `solution_interleave`, or else an answer that shows its working, as GSM8K's do. */
function workingOf({ trace, labels, answer = "" }: Trace, reference: string): string | undefined {
  for (const [name, value] of Object.entries(labels)) {
    if (!["solution", "solution_interleave", "reference_solution"].includes(spelling(name))) continue;
    if (isInterleaved(value)) return joinParts(value, "\n", name, trace).text;
    if (typeof value === "string" && value.trim() !== "") return value;
  }
  return answer.trim().length > reference.length + 20 ? answer : undefined;
}

function kindOf(reference: string, options: readonly string[]): Material["kind"] {
  if (options.length > 0 || readChoice(reference, options)) return "choice";
  const tagged = taggedParts(reference);
  return (tagged.length > 0 ? tagged : [reference]).every(isNumber) ? "number" : "open";
}

function isNumber(text: string): boolean {
  if (text.length > LONGEST_FORMULA) return false;
  const answer = readAnswer(normalise(text));
  return answer.kind === "quantity" && variablesOf(answer.formula).length === 0;
}
