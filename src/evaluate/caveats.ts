import { groupBy } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import type { Score } from "./score.js";
import type { FileSummary } from "./summary.js";

const ADVICE = {
  "no reference answer": "--field answer=NAME names its field",
  "program not executed": "run execute, and give its folder as --executed",
} as const;

/** What a reader must know before quoting a file's scores, for the terminal and the report alike. */
export function caveats(file: FileSummary, scores: readonly Score[]): string[] {
  const own = scores.filter(({ name }) => name === file.name);
  const unscored = [...groupBy(own, (score) => score.unscored)].flatMap(([reason, cases]) =>
    reason === null ? [] : [`${listed(cases)} unscored: ${reason} (${ADVICE[reason]})`],
  );
  const truncated = own.filter((score) => score.truncated);
  const unanswered = own.filter(({ correct, prediction }) => correct !== null && prediction === null);
  const sentences = [
    file.synthetic > 0 &&
      `${counted(file.synthetic, "synthetic trace")}, written by a program and not by a model`,
    ...unscored,
    truncated.length > 0 && `${listed(truncated)} cut off by the token limit`,
    unanswered.length > 0 && `${listed(unanswered)} counted as wrong for giving no answer`,
    file.last_value > 0 &&
      `${counted(file.last_value, "record")} graded on the last value, with no answer marked`,
  ];
  return sentences.flatMap((sentence) => (sentence === false ? [] : [`${file.name}: ${sentence}.`]));
}

function listed(scores: readonly Score[]): string {
  const first = scores.slice(0, 3).map(({ trace }) => trace);
  return `${counted(scores.length, "record")} (${first.join(", ")}${scores.length > 3 ? ", …" : ""})`;
}
