import { PASS_MARK } from "../judge/scores.js";
import { MEASURES } from "./judged.js";
import type { Score } from "./score.js";

/** A record's scores as classes that a probe can learn. One that was not measured replaces no label of the record's own. */
export function labelsOf(score: Score, judge: string | undefined): Record<string, unknown> {
  const { trace, correct, code_ok, outcome, nl_correct, pl_correct } = score;
  const judged = judge === undefined ? undefined : score.judged?.[judge];
  const passes = MEASURES.flatMap((name) => {
    const value = judged?.[name];
    return typeof value === "number" ? [[`judged_${name}`, value >= PASS_MARK] as const] : [];
  });
  const measured = [...Object.entries({ code_ok, outcome, nl_correct, pl_correct }), ...passes];
  return { trace, correct, ...Object.fromEntries(measured.filter(([, label]) => (label ?? null) !== null)) };
}
