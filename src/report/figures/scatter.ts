import { cell } from "../../analysis/cells.js";
import { evenlySpread, figureLayers, type Projection, type RowSet } from "../../analysis/projections.js";
import { rowsOf } from "../../analysis/tables.js";
import { seededRandom, shuffled } from "../../numerics/random.js";
import type { Row } from "../../store/tables.js";
import type { Figure } from "../charts/figure.js";
import { axisTitles, greyFirst, METHOD_CAVEATS, METHOD_NAMES, scatterPanel } from "../charts/scatter.js";
import { provided, range } from "./caveats.js";
import { byColumn, bySiteAndStep, type Colouring } from "./colours.js";
import type { Context } from "./context.js";

interface SetStyle {
  title: string;
  caption: string;
  /** What could form its clusters without the model's doing anything. */
  caveats: string[];
  /** The stem of the static figure of each method that has one. */
  files: Partial<Record<Projection["method"], string>>;
  colouring: (rows: Row[], labels: readonly string[]) => Colouring<Row>;
}

export const SET_STYLES: Record<RowSet, SetStyle> = {
  markers: {
    title: "Step markers",
    caption: "One point for each marker that opens a reasoning step or a code step.",
    caveats: ["Markers differ in their tokens and positions, which alone can separate them."],
    files: { pca: "figure2-pca", tsne: "figure2-tsne" },
    colouring: bySiteAndStep,
  },
  code_tokens: {
    title: "Code tokens",
    caption: "One point for the head of each syntax node: its keyword, callee, operator or opening bracket.",
    caveats: ["A category has tokens of its own, which alone can form its clusters."],
    files: { tsne: "figure5-categories" },
    colouring: (rows) => byColumn(rows, "category", "AST category"),
  },
  calls: {
    title: "Function calls",
    caption: "One point for each call, at the last token of the function's name.",
    caveats: ["A call's label is largely its own token, which alone can form its cluster."],
    files: { tsne: "figure5-calls" },
    colouring: (rows) => byColumn(rows, "label", "Function"),
  },
  pooled: {
    title: "Code and images",
    caption:
      "One point for the mean state of a step's code, and one for that of its diagram, each read alone.",
    caveats: [],
    files: { pca: "pooled-pca" },
    colouring: (rows) => byColumn(rows, "site", "Site"),
  },
  other: {
    title: "Other states",
    caption: "One point for each row that has none of Stepscope's own sites.",
    caveats: [],
    files: { pca: "rows-pca", tsne: "rows-tsne" },
    colouring: (rows, labels) => {
      const column = [...labels, "label"].find((name) => rows.some((row) => cell(row, name) !== undefined));
      return column === undefined ? bySiteAndStep(rows) : byColumn(rows, column, column);
    },
  },
};

/** Each checkpoint takes a row of panels, and a page of print holds this many. */
const MOST_CHECKPOINTS = 4;

/** Places in a projection, in random order, so that no class is always on top. */
export function drawingOrder({ rows }: Projection): number[] {
  return shuffled([...rows.keys()], seededRandom("drawing order"));
}

export function sampleCaveat(projections: readonly Projection[]): string {
  const sampled = projections.some(({ rows, eligible }) => rows.length < eligible);
  const kind = projections[0].set === "markers" ? "whole traces sampled from" : "a stratified sample of";
  const source = sampled ? `, ${kind} ${range(projections.map(({ eligible }) => eligible))}` : "";
  return `n = ${range(projections.map(({ rows }) => rows.length))} points a panel${source}.`;
}

/** The projections in print: a panel for each checkpoint and figure layer. */
export function scatterFigures(context: Context): Figure[] {
  return (Object.keys(SET_STYLES) as RowSet[]).flatMap((set) =>
    (["pca", "tsne"] as const).flatMap((method) => scatterFigure(context, set, method)),
  );
}

function scatterFigure(
  { analysis, settings, checkpoints }: Context,
  set: RowSet,
  method: Projection["method"],
): Figure[] {
  const { title, caption, caveats, files, colouring } = SET_STYLES[set];
  const all = checkpoints
    .map((checkpoint) => {
      const layers = figureLayers(checkpoint, settings);
      return analysis.projections.filter(
        (each) =>
          each.set === set &&
          each.method === method &&
          each.checkpoint === checkpoint.name &&
          layers.includes(each.layer),
      );
    })
    .filter((own) => own.length > 0);
  const name = files[method];
  if (name === undefined || all.length === 0) return [];

  const tableOf = ({ checkpoint, rows }: Projection): Row[] => {
    const table = rowsOf(analysis, checkpoint);
    return rows.map((row) => table[row]);
  };
  const legend = colouring(
    all.flatMap(([first]) => tableOf(first)),
    settings.labels,
  );
  const short = (value: number): number => Number(value.toPrecision(5));
  const shown = evenlySpread(all, MOST_CHECKPOINTS);
  const groups = shown.map((own) => {
    const [rows, order] = [tableOf(own[0]), drawingOrder(own[0])];
    return own.map((projection) => {
      const { checkpoint, layer, x, y } = projection;
      const dots = order.map((place) => ({
        x: short(x[place]),
        y: short(y[place]),
        class: legend.classOf(rows[place]),
      }));
      const texts = { title: `${checkpoint}, layer ${layer}`, note: "", ...axisTitles(projection) };
      return scatterPanel({ texts, dots: { values: greyFirst(dots, legend) }, count: dots.length }, legend);
    });
  });
  return [
    {
      name,
      title: `${title}, by ${METHOD_NAMES[method]}`,
      caption,
      caveats: [
        ...caveats,
        `${sampleCaveat(shown.flat())} ${METHOD_CAVEATS[method]}`,
        ...provided(
          shown.length < all.length,
          `${shown.length} of ${all.length} checkpoints; the report has all.`,
        ),
      ],
      groups,
      size: { width: 190, height: 190, columns: 4 },
      legend: legend.domain,
      // Its points are in projections.csv.
      table: { columns: [], rows: [] },
    },
  ];
}
