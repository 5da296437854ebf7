import type { Score } from "./score.js";

/** A record's scores as classes that a probe can learn. One that was not measured replaces no label of the record's own. */
export function labelsOf(score: Score): Record<string, unknown> {
  const { trace, correct, code_ok, outcome, nl_correct, pl_correct } = score;
  const measured = Object.entries({ code_ok, outcome, nl_correct, pl_correct });
  return { trace, correct, ...Object.fromEntries(measured.filter(([, label]) => (label ?? null) !== null)) };
}
