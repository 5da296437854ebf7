import { groupBy } from "../numerics/sampling.js";
import { type Row, TOKEN_SITES } from "../store/tables.js";
import { countProblems, naturalOrder } from "./cells.js";

/** One site at one step number. `rows` index the store's rows. */
export interface StepGroup {
  site: string | null;
  step: number | null;
  rows: number[];
  problems: number;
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
