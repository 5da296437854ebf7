import { groupBy } from "../../numerics/sampling.js";
import { counted } from "../../progress.js";
import type { Claim, ClaimPart } from "./claim.js";

export function partSentence(part: Omit<ClaimPart, "sentence">): string {
  const { title, unit, expected, threshold, effect, low, high, problems, missing, verdict } = part;
  const subject = title[0].toUpperCase() + title.slice(1);
  if (effect === null || low === null || high === null)
    return `${subject}: not measured, as ${missing ?? ""}.`;
  // A ratio reads best as a change in per cent, and a difference of scores in points.
  const percent = (value: number): number => 100 * (unit === "score" ? value : Math.expm1(value));
  // Enough digits to show which side of the threshold each end is on.
  const nearest = Math.min(...[low, high].map((end) => Math.abs(percent(end) - percent(threshold))));
  const digits = Math.min(3, Math.max(1, Math.ceil(-Math.log10(nearest))));
  const shown = (value: number): string =>
    `${value < 0 ? "−" : "+"}${Math.abs(percent(value)).toFixed(digits)}${unit === "score" ? "" : "%"}`;
  const needed = `${expected} ${threshold === 0 ? "0" : shown(threshold)}`;
  const reversed = expected === "above" ? high < threshold : low > threshold;
  const aside =
    verdict === "inconclusive" && reversed ? " That leans the other way, but too little to contradict." : "";
  return (
    `${subject}: ${shown(effect)}${unit === "score" ? " points" : ""} ` +
    `(95% interval ${shown(low)} to ${shown(high)}, ${counted(problems, "problem")}; the claim needs it ${needed}).${aside}`
  );
}

/** Beyond this many checkpoints, only the first and the last get sentences. */
const MOST_IN_FULL = 3;

/** The verdicts, for a terminal. `notices` concern them all. */
export function summarise(claims: readonly Claim[], notices: readonly string[]): string {
  const checkpoints = [...groupBy(claims, ({ checkpoint }) => checkpoint)];
  const blocks = checkpoints.map(([checkpoint, own], index) => {
    const full = checkpoints.length <= MOST_IN_FULL || index === 0 || index === checkpoints.length - 1;
    const lines = own.flatMap(({ id, base, finding, paper, controlled, sentences, caveats }) => {
      const name = base === null ? id : `${id}, against ${base}`;
      if (!full) return [`  ${name}: ${paper} as the paper measures it, ${controlled} under controls`];
      return [
        `  ${name}: ${finding}`,
        `    As the paper measures it: ${paper}. ${sentences.paper}`,
        `    Under controls: ${controlled}. ${sentences.controlled}`,
        ...(caveats.length > 0 ? [`    Note: ${caveats.join(" ")}`] : []),
      ];
    });
    return [`The paper's claims on ${checkpoint}`, ...lines].join("\n");
  });
  const closing = [...notices, "Each sentence is of the part that decides; claims.json has every part."];
  return `\n${[...blocks, closing.join("\n")].join("\n\n")}`;
}
