import { counted } from "../progress.js";
import type { Skipped } from "./trace.js";

/** "12 traces (a, b, c, …)" */
export function listTraces(cases: readonly { trace: string }[]): string {
  const shown = cases.slice(0, 5).map(({ trace }) => trace);
  return `${counted(cases.length, "trace")} (${shown.join(", ")}${cases.length > shown.length ? ", …" : ""})`;
}

/** A sentence for each reason, of which an endpoint's errors can give thousands, so only for the first ten. */
export function describeSkipped(skipped: readonly Skipped[]): string[] {
  const reasons = [...new Set(skipped.map(({ reason }) => reason))].slice(0, 10);
  const rest = skipped.filter(({ reason }) => !reasons.includes(reason));
  return [
    ...reasons.map(
      (reason) => `Skipped ${listTraces(skipped.filter((each) => each.reason === reason))}: ${reason}.`,
    ),
    ...(rest.length > 0 ? [`Skipped ${listTraces(rest)} for other reasons.`] : []),
  ];
}
