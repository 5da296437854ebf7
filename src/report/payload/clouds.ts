import { cell, naturalOrder } from "../../analysis/cells.js";
import type { Projection, RowSet } from "../../analysis/projections.js";
import type { Row } from "../../store/tables.js";
import { byColumn, type Colouring } from "../figures/colours.js";
import type { Context } from "../figures/context.js";
import { drawingOrder, sampleCaveat, SET_STYLES } from "../figures/scatter.js";
import type { Blocks } from "./blocks.js";
import { type Cloud, GRID, type Member, type Point, type View } from "./format.js";
import type { TraceBlocks } from "./traces.js";

/** A row's own columns that are worth a colour, and their names in the menu. */
const OWN_COLUMNS = new Map([
  ["site", "Site"],
  ["step", "Step"],
  ["category", "AST category"],
  ["label", "Label"],
  ["text", "Token"],
  ["token", "Position"],
]);
const UNCOLOURED = ["trace", "group", "token_id", "token_start", "token_end"];

/** Each set of rows that was projected, with its coordinates in blocks of their own. */
export function packClouds(context: Context, traces: TraceBlocks, blocks: Blocks): Cloud[] {
  return (Object.keys(SET_STYLES) as RowSet[]).flatMap((set): Cloud[] => {
    const projections = context.analysis.projections.filter((projection) => projection.set === set);
    if (projections.length === 0) return [];
    const parts = context.checkpoints.flatMap((checkpoint) => {
      const own = projections.filter((projection) => projection.checkpoint === checkpoint.name);
      if (own.length === 0) return [];
      const order = drawingOrder(own[0]);
      const indices = order.map((place) => own[0].rows[place]);
      return [{ checkpoint, own, order, indices, rows: indices.map((index) => checkpoint.rows[index]) }];
    });

    const { title, caption, caveats, colouring } = SET_STYLES[set];
    const all = parts.flatMap(({ rows }) => rows);
    const legends = colourings(all, colouring(all, context.settings.labels));
    const members = parts.map(({ checkpoint, own, order, indices, rows }): Member => ({
      checkpoint: checkpoint.name,
      extracted: checkpoint.manifest.extraction !== undefined,
      points: rows.map((row, place) => pointOf(row, indices[place])),
      classes: legends.map(({ classOf, domain }) => rows.map((row) => domain.indexOf(classOf(row)))),
      traces: traces.of(checkpoint.name, new Set(rows.map(({ trace }) => trace))),
      views: own.map((projection) => packView(projection, order, blocks)),
    }));
    return [{ set, title, caption, caveats, sample: sampleCaveat(projections), legends, members }];
  });
}

/** The usual colouring, and one for each column that tells some rows from others. */
function colourings(rows: Row[], usual: Colouring<Row>): (Colouring<Row> & { label: string })[] {
  const fields = [...new Set(rows.flatMap((row) => leaves(row)))]
    .filter((column) => !OWN_COLUMNS.has(column) && !UNCOLOURED.includes(column))
    .sort(naturalOrder);
  const others = [...OWN_COLUMNS.keys(), ...fields]
    .map((column) => byColumn(rows, column, OWN_COLUMNS.get(column) ?? column))
    .filter(
      ({ domain, classOf }) => domain.length > 1 && rows.some((row) => classOf(row) !== usual.classOf(row)),
    );
  return [usual, ...others].map((each) => ({
    ...each,
    label: each.title === "Marker" ? "Site and step" : each.title,
  }));
}

/** An object's columns, with `a.b` for a nested field. */
function leaves(value: object, prefix = ""): string[] {
  return Object.entries(value).flatMap(([name, inner]: [string, unknown]) =>
    typeof inner === "object" && inner !== null && !Array.isArray(inner)
      ? leaves(inner, `${prefix}${name}.`)
      : [prefix + name],
  );
}

function pointOf(row: Row, index: number): Point {
  const { trace, site = null, step = null, token = null, text, token_start: start, token_end: end } = row;
  return {
    row: index,
    trace,
    site,
    step,
    token,
    text: typeof text === "string" ? text : null,
    category: cell(row, "category") ?? null,
    label: cell(row, "label") ?? null,
    span: typeof start === "number" && typeof end === "number" ? [start, end] : null,
  };
}

function packView({ method, layer, explained, x, y }: Projection, order: number[], blocks: Blocks): View {
  const bytes = Buffer.alloc(4 * order.length);
  const ranges = [x, y].map((values, axis): [number, number] => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    order.forEach((place, point) => {
      const share = high > low ? (values[place] - low) / (high - low) : 0;
      bytes.writeUInt16LE(Math.round(GRID * share), 2 * (axis * order.length + point));
    });
    return [low, high];
  });
  return { method, layer, explained, ranges, block: blocks.bytes(bytes) };
}
