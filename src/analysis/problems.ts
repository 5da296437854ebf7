import { seededRandom, shuffled } from "../numerics/random.js";
import { groupBy } from "../numerics/sampling.js";
import type { Row } from "../store/tables.js";
import { distinct, naturalOrder } from "./cells.js";
import type { Checkpoint } from "./results.js";

/** Every problem's place in one random order. All resampling and all sampling of problems follow it. */
export type ProblemOrder = Map<string, number>;

export function orderProblems(checkpoints: readonly Checkpoint[], seed: number): ProblemOrder {
  const groups = distinct(checkpoints.flatMap(({ rows }) => rows.map(({ group }) => group)));
  return new Map(shuffled(groups, seededRandom("problems", seed)).map((group, place) => [group, place]));
}

/** Some of a store's rows. */
export interface Sample {
  rows: number[];
  /** Each row's problem, by its place in the `ProblemOrder`. */
  problems: Int32Array;
}

export function sampleOf(table: readonly Row[], rows: number[], order: ProblemOrder): Sample {
  return { rows, problems: Int32Array.from(rows, (row) => order.get(table[row].group) ?? -1) };
}

/** Each problem's row from its first trace by name, in the problems' order. So any prefix is a random sample. */
export function onePerProblem(table: readonly Row[], rows: readonly number[], order: ProblemOrder): number[] {
  return [...groupBy(rows, (row) => order.get(table[row].group) ?? -1)]
    .sort(([a], [b]) => a - b)
    .map(([, own]) => own.toSorted((a, b) => naturalOrder(table[a].trace, table[b].trace))[0]);
}
