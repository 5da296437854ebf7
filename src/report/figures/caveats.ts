import type { Bounds, Checkpoint } from "../../analysis/results.js";

/** Records say that they are synthetic with a field of that name, which `generate` turns from true to "problem". */
export function syntheticNotice(checkpoints: readonly Checkpoint[]): string[] {
  const marks = checkpoints.flatMap(({ rows }) => rows.map(({ synthetic }) => synthetic));
  const degree = (mark: unknown): string =>
    marks.every((each) => each === mark) ? "Synthetic" : "Partly synthetic";
  return [
    ...(marks.includes(true) ? [`${degree(true)} traces: written by a program, not by a model.`] : []),
    ...(marks.includes("problem") ? [`${degree("problem")} problems, answered by a model.`] : []),
  ];
}

export function provided(condition: boolean, caveat: string): string[] {
  return condition ? [caveat] : [];
}

export function bandCaveat(rows: readonly Bounds[], drawnFor = ""): string[] {
  return rows.some(({ low }) => low !== null)
    ? [`Bands are 95% intervals over problems${drawnFor}.`]
    : ["No intervals were computed."];
}

export function convergenceCaveat(rows: readonly { note: string | null }[]): string[] {
  return provided(
    rows.some(({ note }) => note !== null),
    "× marks a layer at which the SVM did not converge.",
  );
}

/** "64", or "58–64". */
export function range(values: readonly number[]): string {
  const sorted = [...new Set(values)].sort((a, b) => a - b).map((value) => value.toLocaleString("en"));
  return sorted.length === 1 ? sorted[0] : `${sorted[0]}–${sorted[sorted.length - 1]}`;
}
