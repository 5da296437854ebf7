import { scheme } from "vega";
import { cell, naturalOrder } from "../../analysis/cells.js";
import type { Checkpoint } from "../../analysis/results.js";
import type { Row } from "../../store/tables.js";
import type { Series } from "../charts/curves.js";
import type { Legend } from "../charts/scatter.js";
import { NEUTRAL, PALETTE } from "../charts/theme.js";

export interface Colouring<T> extends Legend {
  classOf: (item: T) => string;
}

/** More steps than this cannot be told apart by shade. */
export const MOST_STEPS = 6;

/** More curves than this in a panel cannot all have bands. */
const MOST_BANDS = 3;

const BLUES = ["#08205e", "#1d4f9f", "#2f7fc1", "#4aa9d0", "#7cc8d6", "#b0dfdc"];
const ORANGES = ["#7a1505", "#b93a0b", "#e0630f", "#f28e2b", "#f7b552", "#f3d578"];
const SHAPES = ["circle", "triangle-up", "square", "diamond", "triangle-down", "cross"];

const NONE = "(none)";
const REST = "(others)";

type Stepped = Pick<Row, "site" | "step">;

/** Blues for reasoning and oranges for code, lighter with each step. */
export function bySiteAndStep(items: readonly Stepped[]): Colouring<Stepped> {
  const lumped = items.some(({ step }) => (step ?? 0) > MOST_STEPS);
  const classOf = ({ site, step }: Stepped): string => {
    const number = lumped && (step ?? 0) >= MOST_STEPS ? `${MOST_STEPS}+` : step;
    return `${site ?? "all rows"} ${number ?? ""}`.trim();
  };
  const classes = [...new Map(items.map((item) => [classOf(item), item]))].sort(
    ([, a], [, b]) => naturalOrder(a.site ?? "", b.site ?? "") || (a.step ?? 0) - (b.step ?? 0),
  );
  const known = classes.every(([, { site }]) => site === "step" || site === "step_code");
  const shade = ({ site, step }: Stepped): string =>
    (site === "step" ? BLUES : ORANGES)[Math.min(step ?? 1, MOST_STEPS) - 1] ?? NEUTRAL;
  return {
    title: known ? "Marker" : "Site",
    classOf,
    domain: classes.map(([name]) => name),
    colours: classes.map(([, item], index) => (known ? shade(item) : PALETTE[index % PALETTE.length])),
    shapes: classes.map(
      ([, { site }], index) => SHAPES[known ? Number(site === "step_code") : index % SHAPES.length],
    ),
  };
}

/** A colour for each of a column's commonest values and grey for the rest; or, for many numbers, for ranges of them. */
export function byColumn(rows: readonly Row[], column: string, title: string): Colouring<Row> {
  const counts = new Map<string, number>();
  for (const row of rows) {
    const value = cell(row, column);
    if (value !== undefined) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const ranked = [...counts].sort(([a, m], [b, n]) => n - m || naturalOrder(a, b)).map(([value]) => value);
  const isRanged = ranked.length > PALETTE.length && ranked.every((value) => Number.isFinite(Number(value)));
  const names = isRanged
    ? ranges(counts)
    : new Map(
        ranked
          .slice(0, PALETTE.length)
          .sort(naturalOrder)
          .map((value) => [value, value]),
      );
  const classOf = (row: Row): string => {
    const value = cell(row, column);
    return value === undefined ? NONE : (names.get(value) ?? REST);
  };

  const named = [...new Set(names.values())];
  const present = new Set(rows.map(classOf));
  const grey = [REST, NONE].filter((name) => present.has(name) && !named.includes(name));
  return {
    title,
    classOf,
    domain: [...named, ...grey],
    colours: [
      ...(isRanged ? ramp(named.length) : PALETTE.slice(0, named.length)),
      ...grey.map(() => NEUTRAL),
    ],
    shapes: [
      ...named.map((_, index) => SHAPES[index % SHAPES.length]),
      ...grey.map((name) => (name === REST ? "circle" : "cross")),
    ],
  };
}

/** The name of each number's range, in ascending order. Ranges hold about equally many rows. */
function ranges(counts: ReadonlyMap<string, number>): Map<string, string> {
  const total = [...counts.values()].reduce((a, b) => a + b, 0);
  const bins: string[][] = Array.from({ length: MOST_STEPS }, () => []);
  let below = 0;
  for (const [value, count] of [...counts].sort(([a], [b]) => Number(a) - Number(b))) {
    bins[Math.floor((bins.length * below) / total)].push(value);
    below += count;
  }
  const short = (value: string): string =>
    Number.isInteger(Number(value)) ? value : String(Number(Number(value).toPrecision(4)));
  return new Map(
    bins.flatMap((values) => {
      if (values.length === 0) return [];
      const name = [...new Set([values[0], values[values.length - 1]].map(short))].join(" to ");
      return values.map((value): [string, string] => [value, name]);
    }),
  );
}

/** Viridis, which colour-blind readers see in order, without the yellow end that white would swallow. */
function ramp(count: number): string[] {
  const viridis = scheme("viridis") as (place: number) => string;
  return Array.from({ length: count }, (_, index) => viridis((0.88 * index) / Math.max(1, count - 1)));
}

/** A few checkpoints get distinct colours. Many get a ramp in their order, and bands only at its ends. */
export function checkpointSeries(checkpoints: readonly Checkpoint[]): Series[] {
  const many = checkpoints.length > MOST_BANDS;
  const isRun = checkpoints.slice(1).every(({ trainingStep }) => trainingStep !== null);
  const colours = checkpoints.length > PALETTE.length || (many && isRun) ? ramp(checkpoints.length) : PALETTE;
  return checkpoints.map(({ name }, index) => ({
    name,
    colour: colours[index],
    ...(index === 0 && checkpoints.length > 1 && { dash: [5, 2.5] }),
    bare: many && index > 0 && index < checkpoints.length - 1,
  }));
}
