import type { GeometryMetric, GeometryRow, PairedMetric, PairedRow } from "../../analysis/results.js";
import { groupBy } from "../../numerics/sampling.js";
import { naturalOrder } from "../../analysis/cells.js";
import { extent, type Reading, readingOf, type ValueAxis } from "../charts/curves.js";
import { provided, range } from "./caveats.js";
import { MOST_STEPS } from "./colours.js";
import { type Context, MEASURE_COLUMNS } from "./context.js";

export type Metric = GeometryMetric | PairedMetric;
export type GroupRow = GeometryRow | PairedRow;

interface MetricStyle {
  title: string;
  /** What else moves it, or how to weigh it. */
  caveat: string;
  /** In the states' own units: the final norm changes its scale, and its axis is logarithmic. */
  absolute?: boolean;
  format?: string;
}

const GROWS_WITH_N = "Rank and dimension grow with n and cannot exceed n − 1: compare only at equal n.";
const EQUAL_N = "At equal n: one row a problem, and the same n in every group and checkpoint.";

export const METRICS: Record<Metric, MetricStyle> = {
  distance: {
    title: "Distance from the centroid",
    caveat: "Residual norms grow with depth whatever the text, and distances grow with them.",
    absolute: true,
  },
  relative_distance: {
    title: "Distance over mean norm",
    caveat: "Dividing by the rows' mean norm takes out the growth of norms.",
  },
  erank: { title: "Effective rank", caveat: GROWS_WITH_N },
  id: { title: "Intrinsic dimension", caveat: GROWS_WITH_N },
  erank_equal_n: { title: "Effective rank, equal n", caveat: EQUAL_N },
  id_equal_n: { title: "Intrinsic dimension, equal n", caveat: EQUAL_N },
  twonn: {
    title: "TwoNN dimension",
    caveat: "TwoNN takes one row a problem and no near-duplicates, and reads low at small n.",
  },
  twonn_equal_n: { title: "TwoNN dimension, equal n", caveat: EQUAL_N },
  top_share: {
    title: "Top eigenvalue's share",
    caveat: "One spike alone can move effective rank and intrinsic dimension in opposite directions.",
    format: ".0%",
  },
  cka: {
    title: "CKA with the base",
    caveat: "1 is the base's geometry, up to rotation and scale; 0 is unrelated to it.",
  },
  mean_shift: {
    title: "Shift from the base",
    caveat: "Norms grow with depth, and shifts grow with them.",
    absolute: true,
  },
  relative_shift: { title: "Shift over mean norm", caveat: "The shift is divided by the base's mean norm." },
};

export interface Selection {
  rows: GroupRow[];
  /** What a reader must know of the metrics and of the choice of rows. */
  caveats: string[];
  table: { columns: string[]; rows: GroupRow[] };
}

/** The rows of some metrics, in the groups that are worth a curve. A layer with no value stays, as a gap. */
export function select(context: Context, metrics: readonly Metric[]): Selection {
  const { geometry, controls } = context.analysis;
  const { minProblems } = context.settings;
  const keyOf = ({ checkpoint, site, step }: GroupRow): string => JSON.stringify([checkpoint, site, step]);
  // A control may use fewer problems than its group has.
  const sizes = new Map(geometry.map((row) => [keyOf(row), row.problems]));
  const isLarge = (row: GroupRow): boolean => (sizes.get(keyOf(row)) ?? row.problems) >= minProblems;

  const all = [...geometry, ...controls.geometry, ...controls.paired].filter(({ metric }) =>
    metrics.includes(metric),
  );
  const curves = [...groupBy(all, (row) => keyOf(row) + row.metric).values()].filter((own) =>
    own.some((row) => drawable(row).value !== null),
  );
  const stepped = curves.filter(([{ step }]) => step !== 0 && (step ?? 1) <= MOST_STEPS);
  // A checkpoint with no large group keeps its small ones, so that it does not vanish from a comparison.
  const covered = new Set(stepped.filter(([first]) => isLarge(first)).map(([{ checkpoint }]) => checkpoint));
  const kept = stepped.filter(([first]) => isLarge(first) || !covered.has(first.checkpoint));

  const rows = kept.flat().map(drawable);
  const drawn = metrics.filter((metric) => rows.some((row) => row.metric === metric));
  const caveats = [
    ...new Set(drawn.map((metric) => METRICS[metric].caveat)),
    ...provided(
      rows.some((row) => isNormed(context, row)),
      `The last layer has the final norm applied${drawn.some((metric) => METRICS[metric].absolute) ? ", which changes its scale" : ""}.`,
    ),
    ...provided(!rows.every(isLarge), `Some curves rest on fewer than ${minProblems} problems.`),
    ...provided(
      kept.length < curves.length,
      `Steps with fewer than ${minProblems} problems, or outside 1–${MOST_STEPS}, are left out; the CSV files beside the report have them.`,
    ),
  ];
  return {
    rows,
    caveats,
    table: { columns: ["checkpoint", "layer", "site", "step", ...MEASURE_COLUMNS], rows: kept.flat() },
  };
}

/** Identical rows have a distance of 0, which a logarithmic axis cannot show. */
function drawable(row: GroupRow): GroupRow {
  const isOff = METRICS[row.metric].absolute === true && row.value === 0;
  return isOff ? { ...row, value: null, low: null, high: null } : row;
}

function isNormed({ checkpoints }: Context, { checkpoint, layer }: GroupRow): boolean {
  const extraction = checkpoints.find(({ name }) => name === checkpoint)?.manifest.extraction;
  return extraction?.final_norm === true && layer === extraction.blocks;
}

export function groupReading(context: Context, row: GroupRow, series: string): Reading {
  return {
    ...readingOf(row, series),
    apart: METRICS[row.metric].absolute === true && isNormed(context, row),
  };
}

/** One axis for all of `rows`, which are of one metric. */
export function metricAxis(rows: readonly GroupRow[]): ValueAxis {
  const { metric } = rows[0];
  const { title, absolute = false, format } = METRICS[metric];
  const [low, high] = extent(rows, absolute ? 0 : -Infinity);
  if (absolute) return { title, log: true, domain: [low, high] };
  // Only CKA can be negative, and only its interesting values lie far from 0.
  return { title, format, domain: metric === "cka" ? [Math.min(low, 0.95), 1] : [0, high] };
}

/** For each site, its steps in order, each with a panel's heading. Sites that have no steps share the last group. */
export function byGroup(rows: readonly GroupRow[]): { text: string; subtitle: string; own: GroupRow[] }[][] {
  const sites = [...groupBy(rows, ({ site }) => site ?? "all rows")].sort(([a], [b]) => naturalOrder(a, b));
  const groups = sites.map(([site, members]) =>
    [...groupBy(members, ({ step }) => step)]
      .sort(([a], [b]) => (a ?? 0) - (b ?? 0))
      .map(([step, own]) => ({ text: `${site} ${step ?? ""}`.trim(), subtitle: sizesOf(own), own })),
  );
  const isStepless = (group: (typeof groups)[number]): boolean =>
    group.every(({ own }) => own[0].step === null);
  return [...groups.filter((group) => !isStepless(group)), groups.filter(isStepless).flat()].filter(
    ({ length }) => length > 0,
  );
}

/** One size, or each of two checkpoints' where they differ. */
function sizesOf(rows: readonly GroupRow[]): string {
  const measured = rows.filter(({ value }) => value !== null);
  const sizes = [...groupBy(measured, ({ checkpoint }) => checkpoint).values()].map((own) =>
    range(own.map(({ n }) => n)),
  );
  return sizes.length === 2 && sizes[0] !== sizes[1]
    ? `n = ${sizes.join(" and ")}`
    : `n = ${range(measured.map(({ n }) => n))}`;
}
