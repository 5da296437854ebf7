import type { Projection, RowSet } from "../analysis/projections.js";
import type { Analysis } from "../analysis/results.js";
import { rowsOf } from "../analysis/tables.js";
import { seededRandom, shuffled } from "../numerics/random.js";
import { groupBy } from "../numerics/sampling.js";
import type { Row } from "../store/tables.js";
import type { Colouring } from "./colours.js";
import { composeFigure, type Encoding, type Figure, NEUTRAL, type Panel, range, wrap } from "./figure.js";

export interface Scatter {
  name: string;
  title: string;
  caption: string;
  set: RowSet;
  method: Projection["method"];
  colouring: (rows: Row[]) => Colouring<Row>;
}

/** A panel for each checkpoint and layer; no figure where there are no such rows. */
export function scatterFigure(analysis: Analysis, { set, method, colouring, ...text }: Scatter): Figure[] {
  const projections = analysis.projections.filter(
    (projection) => projection.set === set && projection.method === method,
  );
  if (projections.length === 0) return [];
  const tableOf = ({ checkpoint, rows }: Projection): Row[] => {
    const table = rowsOf(analysis, checkpoint);
    return rows.map((row) => table[row]);
  };
  const colours = colouring(projections.flatMap(tableOf));
  const sampled = projections.some(({ rows, eligible }) => rows.length < eligible);
  const source = sampled
    ? `, a stratified sample of ${range(projections.map(({ eligible }) => eligible))}`
    : "";
  const caveat =
    `n = ${range(projections.map(({ rows }) => rows.length))} points a panel${source}. ` +
    (method === "pca"
      ? "Each panel has its own axes and scale."
      : "t-SNE keeps neighbours, not distances or cluster sizes.");
  const rows = [...groupBy(projections, ({ checkpoint }) => checkpoint).values()].flatMap((own) =>
    wrap(
      own.map((projection) => panel(projection, tableOf(projection), colours)),
      4,
    ),
  );
  return [composeFigure(analysis, { ...text, caveats: [caveat], rows })];
}

function panel(
  projection: Projection,
  rows: Row[],
  { title, classOf, domain, colours, shapes }: Colouring<Row>,
): Panel {
  const { checkpoint, layer, x, y, explained } = projection;
  const short = (value: number): number => Number(value.toPrecision(5));
  const points = rows.map((row, index) => ({ x: short(x[index]), y: short(y[index]), class: classOf(row) }));
  // In random order, so that no class is always on top; but grey goes underneath.
  const isGrey = (point: { class: string }): number =>
    Number(colours[domain.indexOf(point.class)] === NEUTRAL);
  const values = shuffled(points, seededRandom("drawing order")).sort((a, b) => isGrey(b) - isGrey(a));

  const position = (field: "x" | "y", index: number): NonNullable<Encoding["x"]> => ({
    field,
    type: "quantitative",
    title: explained ? `PC${index + 1} (${share(explained[index])})` : `t-SNE ${index + 1}`,
    scale: { zero: false, nice: false, padding: 8 },
    axis: { labels: false, ticks: false, grid: false, titleFontSize: 11, titlePadding: 4 },
  });
  return {
    title: `${checkpoint}, layer ${layer}`,
    width: 190,
    height: 190,
    data: { values },
    mark: { type: "point", filled: true, opacity: 0.75, size: rows.length > 1500 ? 10 : 20, aria: false },
    encoding: {
      x: position("x", 0),
      y: position("y", 1),
      color: {
        field: "class",
        type: "nominal",
        title,
        scale: { domain, range: colours },
        legend: { symbolSize: 80 },
      },
      shape: { field: "class", type: "nominal", title, scale: { domain, range: shapes } },
    },
  };
}

function share(fraction: number): string {
  return `${(100 * fraction).toFixed(1)}%`;
}
