import { cell, naturalOrder } from "../analysis/cells.js";
import type { Row } from "../store/tables.js";
import { NEUTRAL, PALETTE } from "./figure.js";

/** How rows or curves are told apart. `domain`, `colours` and `shapes` run alongside each other. */
export interface Colouring<T> {
  title: string;
  classOf: (item: T) => string;
  domain: string[];
  colours: string[];
  shapes: string[];
}

/** More steps than this cannot be told apart by shade. */
export const MOST_STEPS = 6;

const BLUES = ["#08205e", "#1d4f9f", "#2f7fc1", "#4aa9d0", "#7cc8d6", "#b0dfdc"];
const ORANGES = ["#7a1505", "#b93a0b", "#e0630f", "#f28e2b", "#f7b552", "#f3d578"];
const SHAPES = ["circle", "triangle-up", "square", "diamond", "triangle-down", "cross"];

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
    shapes: classes.map(([, { site }]) => (site === "step_code" ? "triangle-up" : "circle")),
  };
}

const REST = "(others)";

/** A colour for each of a column's commonest values, and grey for the rest. */
export function byColumn(rows: readonly Row[], column: string, title: string): Colouring<Row> {
  const valueOf = (row: Row): string => cell(row, column) ?? "(none)";
  const counts = new Map<string, number>();
  for (const row of rows) counts.set(valueOf(row), (counts.get(valueOf(row)) ?? 0) + 1);
  const ranked = [...counts].sort(([a, m], [b, n]) => n - m || naturalOrder(a, b)).map(([value]) => value);
  const named = ranked.slice(0, PALETTE.length).sort(naturalOrder);
  const domain = ranked.length > named.length ? [...named, REST] : named;
  return {
    title,
    classOf: (row) => (named.includes(valueOf(row)) ? valueOf(row) : REST),
    domain,
    colours: domain.map((_, index) => PALETTE[index] ?? NEUTRAL),
    shapes: domain.map((_, index) => (index < named.length ? SHAPES[index % SHAPES.length] : "circle")),
  };
}
