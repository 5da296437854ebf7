import { digestOf } from "../formats/digest.js";
import type { BlockResult } from "../sandbox/results.js";
import { isAmong, isFreeForm, type Method } from "../traces/generation.js";
import { findSections } from "../traces/sections.js";
import type { CodeBlock } from "../traces/span.js";
import { endsInThinking } from "../traces/thinking.js";
import type { Trace } from "../traces/trace.js";
import { type AnswerContext, type FinalAnswer, finalAnswer, printedAnswer } from "./final-answer.js";

/** What an interpreter, and no model, says that a program did. */
export type Result = Pick<BlockResult, "source" | "ok" | "stdout" | "value" | "error"> & {
  images?: string[];
};

/** A record, with all that is known of how it came about. */
export interface Response extends Required<Pick<AnswerContext, "options" | "parts" | "truncated">> {
  record: Trace;
  text: string;
  method: Method | undefined;
  blocks: CodeBlock[];
  /** From `execute`, alongside the blocks. */
  results: BlockResult[] | undefined;
}

/** The final answer, taken from where the response's method puts it. */
export function predictionOf(response: Response): FinalAnswer | undefined {
  const { record, text, method, blocks, results, options, parts, truncated } = response;
  const context = { options, parts, truncated };
  if (isFreeForm(method)) {
    const written = finalAnswer(text, { ...context, code: blocks });
    // A number in the words that introduce a program is not its result.
    const isIntroduction = written?.origin === "last-value" && !/\d/.test(text.slice(blocks.at(-1)?.end));
    const computed = truncated ? undefined : computedAnswer(results?.at(-1));
    return isIntroduction ? (computed ?? written) : (written ?? computed);
  }
  const program = answeringProgram(response);
  if (isProgramOnly(response)) return program && computedAnswer(resultOf(program, response));
  const seen = method === "tir" ? (record.generation?.runs ?? results)?.at(-1) : undefined;
  return finalAnswer(conclusionOf(response), { ...context, computed: computedAnswer(seen) ?? null });
}

function isProgramOnly({ method, record }: Response): boolean {
  return method === "pal" || method === "critic" || record.generation?.choice === "pal";
}

/** The program whose output is the answer, where the method asks for nothing else. */
export function answeringProgram(response: Response): CodeBlock | undefined {
  const { text, blocks, truncated } = response;
  if (!isProgramOnly(response) || truncated) return undefined;
  // A draft in the model's thinking is no answer, whether or not the thinking ends.
  const isThinking = endsInThinking(text);
  return !isThinking && findSections(text, blocks).program ? blocks.at(-1) : undefined;
}

/** A path's own answer is not the final one, so where there are two, only what follows them is read. */
function conclusionOf({ text, method, blocks, truncated }: Response): string {
  if (!isAmong(method, ["self-dual", "self-dual-auto", "double-cot"])) return text;
  const { sections, program } = findSections(text, blocks);
  const refinement = sections.find(({ site }) => site === "refinement");
  if (refinement) return text.slice(refinement.body.start);
  if (truncated) return "";
  return program ? text.slice(program.end).replace(/^\s*[`~]{3,}(?!output)/, "") : text;
}

/** From the run that `generate` recorded, or else from `execute`; never from an output block in the response. */
export function resultOf(
  { source }: Pick<CodeBlock, "source">,
  { record, results = [] }: Response,
): Result | undefined {
  const digest = digestOf(source);
  return [...results, ...(record.generation?.runs ?? [])].findLast((result) => result.source === digest);
}

export function computedAnswer(result: Result | undefined): FinalAnswer | undefined {
  if (!result?.ok) return undefined;
  // `plt.axis("equal")` has a value too.
  const value = result.images?.length && /^\(/.test(result.value ?? "") ? null : result.value;
  const text = printedAnswer(value?.replace(/\s*\n\s*/g, " ") ?? "") ?? printedAnswer(result.stdout);
  return text === undefined ? undefined : { text, origin: "execution" };
}
