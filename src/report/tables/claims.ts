import { CLAIM_IDS, type ClaimPart } from "../../analysis/claims/claim.js";
import { syntheticNotice } from "../figures/caveats.js";
import { byCheckpoint, type Context } from "../figures/context.js";
import { decimal, type Table, withInterval } from "./table.js";

export const VERDICT_KINDS = { paper: "As the paper measures it", controlled: "Under controls" } as const;

export const PART_COLUMNS = ["Part", "Needs", "Effect [95% interval]", "Problems", "Verdict"];

const UNITS: Record<ClaimPart["unit"], string> = { log_ratio: "ln ratio", score: "score" };

/** A part's cells under `PART_COLUMNS`, but for its verdict. */
export function partCells(part: ClaimPart): string[] {
  const { title, unit, expected, threshold, effect, problems, missing } = part;
  return [
    missing === null ? title : `${title} (${missing})`,
    `${UNITS[unit]} ${expected === "above" ? ">" : "<"} ${threshold === 0 ? "0" : decimal(threshold, 2)}`,
    withInterval(effect, part, 3),
    effect === null ? "—" : problems.toLocaleString("en"),
  ];
}

/** Both verdicts of every claim, with a row for each checkpoint and kind of verdict. */
export function verdictTable(context: Context): Table {
  return {
    name: "verdicts",
    title: "Verdicts on the six claims of GeoMathCode",
    notes: [
      "Supported: every part holds at 95%. Contradicted: a part is reversed. Untestable: a part lacks data. Otherwise inconclusive.",
      ...syntheticNotice(context.checkpoints),
    ],
    columns: ["Checkpoint", "Measured", ...CLAIM_IDS],
    rows: byCheckpoint(context, context.analysis.claims).flatMap(([checkpoint, claims]) =>
      (["paper", "controlled"] as const).map((kind) => [
        kind === "paper" ? checkpoint : "",
        kind === "paper" ? "as in the paper" : "under controls",
        ...CLAIM_IDS.map((id) => claims.find((claim) => claim.id === id)?.[kind] ?? "—"),
      ]),
    ),
  };
}

/** Every part of one checkpoint's claims. */
export function partTables(context: Context): Table[] {
  return byCheckpoint(context, context.analysis.claims).map(([checkpoint, claims], index) => ({
    name: `claims-${index + 1}`,
    title: `The parts of each claim, for ${checkpoint}`,
    notes: syntheticNotice(context.checkpoints),
    columns: ["Claim", "Measured", ...PART_COLUMNS],
    prose: [2],
    rows: claims.flatMap(({ id, parts }) =>
      parts.map((part, place) => [
        place === 0 ? id : "",
        part.controlled ? "control" : "paper",
        ...partCells(part),
        part.verdict,
      ]),
    ),
  }));
}
