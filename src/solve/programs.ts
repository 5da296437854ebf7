import type { ProgramRun } from "../traces/generation.js";
import { findSections, thoughtLength } from "../traces/sections.js";
import { findSpans } from "../traces/sites.js";

import type { Reply } from "./model.js";

/** Where a model that has written a program would begin to make up its output. */
export const OUTPUT_FENCE = "```output";

/** The most characters of a program's output that a model is shown: their first half, and their last. */
const LONGEST_OUTPUT = 2000;

const CLOSING = /^\s*(?:`{3,}(?!`|output)|~{3,}|<\/\w+>)/;

/** A reply up to the end of its program. Whatever the model wrote after that, it wrote without the result. */
export interface Program {
  text: string;
  source: string;
}

/** The reply's program, or with `from` its first after that index. None if the token limit fell inside it. */
export function programIn(
  { text, truncated }: Pick<Reply, "text" | "truncated">,
  from?: number,
): Program | undefined {
  const { blocks } = findSpans(text);
  const block =
    from === undefined
      ? findSections(text, blocks).program
      : blocks.find(({ start }) => start >= Math.max(from, thoughtLength(text)));
  if (!block) return undefined;
  const closing = CLOSING.exec(text.slice(block.end))?.[0];
  if (closing === undefined && truncated) return undefined;
  return { text: text.slice(0, block.end) + (closing ?? "\n```"), source: block.source };
}

/** What a program printed, its value and its error, in a fence that none of them can close. */
export function outputBlock({ stdout, value, error }: ProgramRun): string {
  const printed = [stdout.trimEnd(), value, error].filter(Boolean).join("\n") || "(nothing was printed)";
  const shown = clipped(printed);
  const fence = "`".repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}output\n${shown}\n${fence}`;
}

export function clipped(text: string): string {
  const half = LONGEST_OUTPUT / 2;
  // A cut can fall inside a surrogate pair.
  return text.length <= LONGEST_OUTPUT + 3
    ? text
    : Buffer.from(`${text.slice(0, half)}\n…\n${text.slice(-half)}`).toString();
}
