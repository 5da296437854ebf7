import { MARKER_SITES } from "../store/tables.js";
import { depthOf } from "./checkpoints.js";
import type { AnalyzeSettings } from "./options.js";
import { type Pairing, pairRows } from "./pairing.js";
import { onePerProblem, type ProblemOrder, type Sample, sampleOf } from "./problems.js";
import type { Checkpoint } from "./results.js";
import { allGroups, groupKey, type StepGroup, stepGroups } from "./row-sets.js";

/**
 * - `spread`: distances and the spectrum.
 * - `twonn`: of one row a problem.
 * - `residual`: relative distance and TwoNN of one row a problem, without their first principal component.
 */
export type Quantity = "spread" | "twonn" | "residual";

/** One quantity of some rows, to be measured at every layer. */
export interface Request extends Sample {
  quantity: Quantity;
  /** Its place among its checkpoint's requests, and so among a layer's results. */
  index: number;
}

export interface GroupPlan extends StepGroup {
  spread: Request;
  twonn?: Request;
  equal?: Record<"spread" | "twonn", Request>;
}

/** One step group in the base and in another checkpoint, in that order. */
export interface Contrast {
  /** On the problems that both stores have. */
  shared: [Request, Request];
  /** On the tokens that both read. */
  paired?: Record<"spread" | "residual", [Request, Request]>;
}

/** One row a problem, with the base's row for each. */
export interface PairedSample extends Sample, Pick<StepGroup, "site" | "step"> {
  baseRows: number[];
}

export interface GeometryPlan {
  groups: GroupPlan[];
  /** No two alike: at equal n or on shared problems, a group often has just the rows that it has anyway. */
  requests: Request[];
  /** The rest is against the base, and so empty for the base itself. */
  pairing?: Pairing;
  contrasts: Contrast[];
  paired: PairedSample[];
}

/** Collects one checkpoint's requests. */
class Planner {
  readonly groups: StepGroup[];
  readonly requests = new Map<string, Request>();

  constructor(
    readonly checkpoint: Checkpoint,
    readonly order: ProblemOrder,
  ) {
    this.groups = stepGroups(checkpoint.rows);
  }

  ask(quantity: Quantity, unsorted: readonly number[]): Request {
    const rows = unsorted.toSorted((a, b) => a - b);
    const key = `${quantity} ${rows.join()}`;
    const request = this.requests.get(key) ?? {
      quantity,
      index: this.requests.size,
      ...sampleOf(this.checkpoint.rows, rows, this.order),
    };
    this.requests.set(key, request);
    return request;
  }

  single(rows: readonly number[]): number[] {
    return onePerProblem(this.checkpoint.rows, rows, this.order);
  }

  problemOf(row: number): string {
    return this.checkpoint.rows[row].group;
  }
}

export function planGeometry(
  checkpoints: readonly Checkpoint[],
  order: ProblemOrder,
  settings: AnalyzeSettings,
): GeometryPlan[] {
  const [tabled, judged] = [settings.only.includes("geometry"), settings.only.includes("claims")];
  const planners = checkpoints.map((checkpoint) => new Planner(checkpoint, order));
  const [base] = planners;
  const plans = planners.map((planner): Omit<GeometryPlan, "requests"> => {
    const groups = planner.groups
      .filter((group) => tabled || (judged && isClaimed(group, settings)))
      .map((group) => ({
        ...group,
        spread: planner.ask("spread", group.rows),
        ...(tabled && settings.controls && controlsOf(group, planner, planners, settings)),
      }));
    if (planner === base || !settings.controls) return { groups, contrasts: [], paired: [] };
    const pairing = pairRows(base.checkpoint, planner.checkpoint);
    const comparable = depthOf(base.checkpoint) === depthOf(planner.checkpoint);
    return {
      groups,
      pairing,
      contrasts: judged && comparable ? contrastsOf(base, planner, pairing, settings) : [],
      paired: tabled && comparable ? pairedSamples(planner, pairing, settings) : [],
    };
  });
  // Only now, since every later checkpoint adds to the base's.
  return plans.map((plan, index) => ({ ...plan, requests: [...planners[index].requests.values()] }));
}

/** Whether the claims average over a group. */
export function isClaimed({ site, problems }: StepGroup, { minProblems }: AnalyzeSettings): boolean {
  return MARKER_SITES.includes(site ?? "") && problems >= minProblems;
}

function controlsOf(
  group: StepGroup,
  planner: Planner,
  planners: readonly Planner[],
  { minProblems, maxRows }: AnalyzeSettings,
): Pick<GroupPlan, "twonn" | "equal"> {
  const single = planner.single(group.rows);
  const twonn = planner.ask("twonn", single.slice(0, maxRows));
  if (group.problems < minProblems) return { twonn };

  const sizes = planners.flatMap(({ groups }) => groups.map(({ problems }) => problems));
  const n = Math.min(maxRows, ...sizes.filter((problems) => problems >= minProblems));
  // Problems that all checkpoints have at this step go first, so that checkpoints differ in as little else as can be.
  const holders = planners.map(
    (other) =>
      new Set(
        other.groups
          .find((own) => groupKey(own) === groupKey(group))
          ?.rows.map((row) => other.problemOf(row)),
      ),
  );
  const held = (row: number): number => holders.filter((own) => own.has(planner.problemOf(row))).length;
  const rows = single.toSorted((a, b) => held(b) - held(a)).slice(0, n);
  return { twonn, equal: { spread: planner.ask("spread", rows), twonn: planner.ask("twonn", rows) } };
}

function contrastsOf(
  base: Planner,
  tuned: Planner,
  { shared, partners }: Pairing,
  settings: AnalyzeSettings,
): Contrast[] {
  const { minProblems, maxRows } = settings;
  return tuned.groups.flatMap((group): Contrast[] => {
    const original = base.groups.find((own) => groupKey(own) === groupKey(group));
    if (!original || !isClaimed(group, settings)) return [];
    const before = original.rows.filter((row) => shared.has(base.problemOf(row)));
    const after = group.rows.filter((row) => shared.has(tuned.problemOf(row)));
    if (Math.min(base.single(before).length, tuned.single(after).length) < minProblems) return [];
    const contrast: Contrast = { shared: [base.ask("spread", before), tuned.ask("spread", after)] };

    const paired = after.filter((row) => partners.has(row));
    const single = tuned.single(paired);
    if (single.length < minProblems) return [contrast];
    const both = (quantity: Quantity, rows: number[]): [Request, Request] => [
      base.ask(quantity, partnersOf(rows, partners)),
      tuned.ask(quantity, rows),
    ];
    const residual = both("residual", single.slice(0, maxRows));
    return [{ ...contrast, paired: { spread: both("spread", paired), residual } }];
  });
}

function pairedSamples(tuned: Planner, { partners }: Pairing, { maxRows }: AnalyzeSettings): PairedSample[] {
  const table = tuned.checkpoint.rows;
  return allGroups(table).flatMap(({ site, step, rows: members }) => {
    const rows = tuned.single(members.filter((row) => partners.has(row))).slice(0, maxRows);
    if (rows.length === 0) return [];
    return [{ site, step, ...sampleOf(table, rows, tuned.order), baseRows: partnersOf(rows, partners) }];
  });
}

function partnersOf(rows: readonly number[], partners: Pairing["partners"]): number[] {
  return rows.flatMap((row) => partners.get(row) ?? []);
}
