import { findSections, thoughtLength } from "../traces/sections.js";
import { findSpans } from "../traces/sites.js";
import type { CodeBlock } from "../traces/span.js";
import { type AnswerContext, finalAnswer } from "./final-answer.js";
import { computedAnswer, type Response, resultOf } from "./prediction.js";
import { sameAnswer } from "./same-answer.js";

/** The two paths of a Self-Dual response, as far as it has them. Whether they are right is not asked. */
export interface Paths {
  /** The answer that the path in words comes to. */
  words: string | undefined;
  program: CodeBlock | undefined;
  /** In double CoT, that of the second path in words. */
  secondWords: string | undefined;
}

type PathContext = Pick<AnswerContext, "options" | "parts" | "truncated"> & { code?: readonly CodeBlock[] };

export function findPaths(response: string, context: PathContext = {}): Paths {
  const { options, parts, truncated = false, code = findSpans(response).blocks } = context;
  const { sections, program } = findSections(response, code);
  const answerIn = (start: number, end: number): ReturnType<typeof finalAnswer> =>
    finalAnswer(response.slice(start, end), {
      options,
      parts,
      truncated: truncated && end === response.length,
      computed: null,
    });
  const [first, second] = [1, 2].map((step) =>
    sections.find((section) => section.site === "nl_path" && section.step === step),
  );
  const firstEnd = Math.min(
    sections.find(({ step }) => step > 1)?.opening ?? response.length,
    program?.start ?? response.length,
  );
  const words = answerIn(first?.body.start ?? thoughtLength(response), firstEnd);
  // Without its heading, a number in the words before a program may only introduce it.
  const isPath = first !== undefined || (words?.origin !== "last-value" && words?.origin !== "whole");
  const isCut = truncated && program !== undefined && !/^\s*[`~<]/.test(response.slice(program.end));
  return {
    words: isPath ? words?.text : undefined,
    program: isCut ? undefined : program,
    secondWords: second && answerIn(second.body.start, second.body.end)?.text,
  };
}

/** Self-Dual's format check: an answer in words, and a whole program that is more than comments. */
export function hasTwoPaths(response: string, context: PathContext = {}): boolean {
  const { words, program } = findPaths(response, context);
  return words !== undefined && /^[ \t]*[^\s#]/m.test(program?.source ?? "");
}

export const OUTCOMES = ["CC", "CE", "DC", "DE", "Badcode", "FN", "No2Paths"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What a two-path method adds to a line of `scores.jsonl`. */
export interface PathScores {
  /** Null where the program was never run. */
  outcome: Outcome | null;
  nl_answer: string | null;
  nl_correct: boolean | null;
  /** Null in double CoT. */
  pl_answer: string | null;
  pl_correct: boolean | null;
}

export function scorePaths(response: Response, reference: string, isCorrect: boolean): PathScores {
  const { options, method } = response;
  const { words, program, secondWords } = pathsOf(response);
  const result = program && resultOf(program, response);
  const computed = computedAnswer(result)?.text;
  const isRight = (answer: string | undefined): boolean | null =>
    answer === undefined ? null : sameAnswer(answer, reference, options);

  function outcome(): Outcome | null {
    const [path, second] = method === "double-cot" ? [secondWords, secondWords] : [program, computed];
    if (words === undefined || path === undefined) return "No2Paths";
    if (second === undefined) return result ? "Badcode" : null;
    // Two forms of the right answer can each match the reference and not each other.
    const agree =
      isRight(words) || isRight(second)
        ? isRight(words) === isRight(second)
        : sameAnswer(words, second, options) || sameAnswer(second, words, options);
    return `${agree ? "C" : "D"}${isCorrect ? "C" : "E"}`;
  }
  return {
    outcome: outcome(),
    nl_answer: words ?? null,
    nl_correct: isRight(words),
    pl_answer: computed ?? null,
    pl_correct: isRight(computed),
  };
}

/** Paths that were written apart are read from their own calls, where each has its own end. */
function pathsOf({ record, text, blocks, options, parts, truncated }: Response): Paths {
  const [cot, pal] = ["cot", "pal"].map((purpose) =>
    record.generation?.calls?.find((call) => call.purpose === purpose),
  );
  if (!cot || !pal) return findPaths(text, { options, parts, truncated, code: blocks });
  return {
    words: finalAnswer(cot.text, { options, parts, truncated: cot.truncated, computed: null })?.text,
    program: findPaths(pal.text, { truncated: pal.truncated }).program,
    secondWords: undefined,
  };
}
