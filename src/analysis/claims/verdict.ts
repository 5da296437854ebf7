import { interval } from "../../numerics/estimate.js";
import type { ClaimPart, Verdict } from "./claim.js";
import type { Evidence } from "./evidence.js";
import { type Effect, Missing, type PartRule } from "./rule.js";
import { partSentence } from "./wording.js";

/** The parts of one verdict: either the paper's measure or the controls. */
export function judgeParts(
  rules: readonly PartRule[],
  controlled: boolean,
  evidence: Evidence,
  base: Evidence | undefined,
): ClaimPart[] {
  return rules.map(({ name, title, unit, expected = "above", threshold = 0, measure }) => {
    const terms = { name, title, controlled, unit, expected, threshold };
    let outcome: Omit<ClaimPart, keyof typeof terms | "sentence">;
    try {
      const effect = measure(evidence, base);
      const { estimate, problems } = effect;
      const verdict = judgePart(effect, terms, rules.length);
      outcome = { effect: estimate.value, ...interval(estimate), problems, verdict, missing: null };
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
      outcome = {
        effect: null,
        low: null,
        high: null,
        problems: 0,
        verdict: "untestable",
        missing: error.message,
      };
    }
    return { ...terms, ...outcome, sentence: partSentence({ ...terms, ...outcome }) };
  });
}

/** An effect within this of its threshold is rounding, however small its error: two copies of a store do not differ. */
const NEGLIGIBLE = 1e-6;

/** Support needs every part, so each is tested at 95%. Any one of k can contradict, so that takes 1 − 0.05 / k. */
export function judgePart(
  { estimate }: Pick<Effect, "estimate">,
  { expected, threshold }: Pick<ClaimPart, "expected" | "threshold">,
  parts: number,
): Verdict {
  const side = (level: number): ClaimPart["expected"] | undefined => {
    const { low, high } = interval(estimate, level);
    return low > threshold + NEGLIGIBLE ? "above" : high < threshold - NEGLIGIBLE ? "below" : undefined;
  };
  if (side(0.95) === expected) return "supported";
  return side(1 - 0.05 / parts) === undefined ? "inconclusive" : "contradicted";
}

const PRECEDENCE: readonly Verdict[] = ["contradicted", "untestable", "inconclusive"];

export interface Decision {
  verdict: Verdict;
  /** The parts that make it so. */
  deciding: ClaimPart[];
}

export function decide(parts: readonly ClaimPart[]): Decision {
  const verdict = PRECEDENCE.find((own) => parts.some((part) => part.verdict === own)) ?? "supported";
  return { verdict, deciding: parts.filter((part) => part.verdict === verdict) };
}

/** Support needs the paper's measure too. That measure cannot contradict here, since what reversed it may be an artefact. */
export function decideUnderControls(controls: readonly ClaimPart[], paper: Decision): Decision {
  const own = decide(controls);
  if (own.verdict === "contradicted" || own.verdict === "untestable" || paper.verdict === "supported")
    return own;
  if (paper.verdict === "untestable") return paper;
  return own.verdict === "inconclusive" ? own : { verdict: "inconclusive", deciding: paper.deciding };
}
