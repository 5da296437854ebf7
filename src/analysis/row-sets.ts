import { groupBy, stratifiedSample } from "../numerics/sampling.js";
import { MARKER_SITES, type Row, TOKEN_SITES } from "../store/tables.js";
import { countProblems, naturalOrder } from "./cells.js";
import type { AnalyzeSettings } from "./options.js";
import type { RowSet } from "./results.js";

/** One site at one step number. `rows` index the store's rows. */
export interface StepGroup {
  site: string | null;
  step: number | null;
  rows: number[];
  problems: number;
}

export interface ProjectedRows {
  set: RowSet;
  rows: number[];
  eligible: number;
}

/** The groups whose geometry is measured. Sampled tokens are not among them: they mix many kinds of token. */
export function stepGroups(rows: readonly Row[]): StepGroup[] {
  const members = [...rows.keys()].filter((index) => !TOKEN_SITES.includes(rows[index].site ?? ""));
  return [...groupBy(members, (index) => `${rows[index].site ?? ""} ${rows[index].step ?? ""}`)]
    .sort(([a], [b]) => naturalOrder(a, b))
    .map(([, indices]) => ({
      site: rows[indices[0]].site ?? null,
      step: rows[indices[0]].step ?? null,
      rows: indices,
      problems: countProblems(indices.map((index) => rows[index])),
    }));
}

const SETS: Record<RowSet, (row: Row) => boolean> = {
  markers: ({ site }) => MARKER_SITES.includes(site ?? ""),
  code_tokens: ({ site }) => site === "code_token",
  calls: ({ site, category }) => site === "code_token" && category === "function_call",
  other: ({ site }) => ![...MARKER_SITES, ...TOKEN_SITES].includes(site ?? ""),
};

/** Fewer points than this show nothing. */
const FEWEST_POINTS = 5;

export function projectedRows(rows: readonly Row[], { maxRows, seed }: AnalyzeSettings): ProjectedRows[] {
  return (Object.keys(SETS) as RowSet[]).flatMap((set) => {
    const members = [...rows.keys()].filter((index) => SETS[set](rows[index]));
    if (members.length < FEWEST_POINTS) return [];
    const stratum = (index: number): string =>
      JSON.stringify([rows[index].site, rows[index].step, rows[index].category]);
    return [{ set, rows: stratifiedSample(members, stratum, maxRows, seed), eligible: members.length }];
  });
}
