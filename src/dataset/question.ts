import { digestOf } from "../formats/digest.js";
import { plainQuestion } from "../traces/join.js";
import type { Trace } from "../traces/trace.js";

export function wordsOf({ question }: Trace): string {
  return plainQuestion(question).toLowerCase().replace(/[\s$]/g, "");
}

/**
 * The same for problems that must not be both trained and tested on. It is wider than a record's `group`: the same
 * words with other choices, or with the diagram saved anew, would leak too. Images count only where there are no words.
 */
export function questionOf(trace: Trace): string {
  return digestOf(wordsOf(trace) || trace.group).slice(0, 16);
}
