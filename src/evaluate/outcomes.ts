import type { Outcome } from "./paths.js";
import type { Score } from "./score.js";
import { type Accuracy, accuracyOf, meanOf } from "./shares.js";

/** Self-Dual's Tables 2, 3, 4 and 8, for one file. What has PL in its name is null for double CoT. */
export interface PathSummary {
  /** The scored records, each of which has one outcome. */
  n: number;
  /** FN is null without a judge. */
  counts: Record<Exclude<Outcome, "FN"> | "DC_NL" | "DE_NL", number> &
    Record<"FN" | "DC_PL" | "DE_PL", number | null>;
  /** Of CC, those whose paths were both wrong; of CE, those whose paths were both right. */
  overturned: { CC: number; CE: number };
  C_NL: Accuracy;
  C_PL: Accuracy | null;
  SCR: Accuracy;
  DCR: Accuracy;
}

/** Null unless every scored record has an outcome: those whose programs happen to have run are no fair sample. */
export function summarisePaths(all: readonly Score[], isJudged: boolean): PathSummary | null {
  const scores = all.filter(({ outcome }) => outcome !== undefined);
  if (scores.length === 0 || scores.some(({ outcome }) => outcome === null)) return null;
  const among = (...outcomes: Outcome[]): Score[] =>
    scores.filter(({ outcome }) => outcomes.some((each) => each === outcome));
  const count = (outcome: Outcome, test: (score: Score) => unknown = () => true): number =>
    among(outcome).filter(test).length;
  const ratio = (cases: Score[], test: (score: Score) => boolean | null | undefined): Accuracy =>
    accuracyOf(meanOf(cases, test));
  const byWords = (score: Score): boolean => score.nl_correct === true;
  const byCode = (score: Score): boolean => score.pl_correct === true;
  const hasCode = scores.some(({ method }) => method !== "double-cot");
  const discordant = among("DC", "DE");
  return {
    n: scores.length,
    counts: {
      CC: count("CC"),
      CE: count("CE"),
      DC: count("DC"),
      DE: count("DE"),
      DC_NL: count("DC", byWords),
      DE_NL: count("DE", byWords),
      DC_PL: hasCode ? count("DC", byCode) : null,
      DE_PL: hasCode ? count("DE", byCode) : null,
      Badcode: count("Badcode"),
      FN: isJudged ? count("FN") : null,
      No2Paths: count("No2Paths"),
    },
    overturned: { CC: count("CC", (score) => !byWords(score)), CE: count("CE", byWords) },
    C_NL: ratio(discordant, byWords),
    C_PL: hasCode ? ratio(discordant, byCode) : null,
    SCR: ratio(among("CC", "DC", "DE"), ({ outcome }) => outcome !== "DE"),
    DCR: ratio(discordant, ({ outcome }) => outcome === "DC"),
  };
}
