import { groupBy } from "../numerics/sampling.js";
import { POOLED_SITES, type Row, TOKEN_SITES } from "../store/tables.js";
import { countProblems, naturalOrder } from "./cells.js";

/** One site at one step number. `rows` index the store's rows. */
export interface StepGroup {
  site: string | null;
  step: number | null;
  rows: number[];
  problems: number;
}

/** Sampled tokens mix many kinds of token, and a pooled row is of no one token. */
export function isStepRow({ site }: Pick<Row, "site">): boolean {
  return !TOKEN_SITES.includes(site ?? "") && !POOLED_SITES.includes(site ?? "");
}

export function groupKey({ site, step }: Pick<Row, "site" | "step">): string {
  return `${site ?? ""} ${step ?? ""}`;
}

/** The groups whose geometry is measured. */
export function stepGroups(table: readonly Row[]): StepGroup[] {
  return allGroups(table).filter(isStepRow);
}

/** The step groups, and one group without a step for each other site. */
export function allGroups(table: readonly Row[]): StepGroup[] {
  const placeOf = (row: Row): Pick<StepGroup, "site" | "step"> => ({
    site: row.site ?? null,
    step: isStepRow(row) ? (row.step ?? null) : null,
  });
  return [...groupBy(table.keys(), (row) => groupKey(placeOf(table[row])))]
    .sort(([a], [b]) => naturalOrder(a, b))
    .map(([, rows]) => ({
      ...placeOf(table[rows[0]]),
      rows,
      problems: countProblems(rows.map((row) => table[row])),
    }));
}
