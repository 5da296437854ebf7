import { groupBy, sampleOfStrata } from "../numerics/sampling.js";
import { findSpans } from "../traces/sites.js";
import type { Trace } from "../traces/trace.js";
import type { ExtractSettings } from "./options.js";

export interface CodeSample {
  /** By a trace's index, indices into its code tokens. */
  chosen: Map<number, number[]>;
  /** How many code tokens there are in all. */
  eligible: number;
}

/** Stratified by label. It is drawn from the text alone, so that every checkpoint gets the same whatever it has to skip. */
export function sampleCodeTokens(traces: readonly Trace[], settings: ExtractSettings): CodeSample {
  // Tokens are numbered through the whole file, as millions of them would be too large as objects.
  const byLabel = new Map<string, number[]>();
  const firsts: number[] = [];
  let eligible = 0;
  for (const { response = "" } of traces) {
    firsts.push(eligible);
    for (const { label } of findSpans(response, settings).codeTokens) {
      const members = byLabel.get(label) ?? [];
      members.push(eligible++);
      byLabel.set(label, members);
    }
  }

  let trace = 0;
  const located = sampleOfStrata(byLabel, settings.codeTokens, settings.seed).map((number) => {
    while (number >= (firsts.at(trace + 1) ?? eligible)) trace++;
    return { trace, node: number - firsts[trace] };
  });
  const byTrace = [...groupBy(located, (each) => each.trace)];
  return { chosen: new Map(byTrace.map(([index, own]) => [index, own.map(({ node }) => node)])), eligible };
}
