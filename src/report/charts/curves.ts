import type { Bounds } from "../../analysis/results.js";
import { type Encoding, type Layer, LAYER_SIGNAL, type Panel } from "./figure.js";
import { INK } from "./theme.js";

/** One value on a curve or a heat map. The page's tooltips read these fields. */
export interface Reading extends Bounds {
  series: string;
  layer: number;
  value: number | null;
  n: number;
  /** On another scale than the layers before it, so drawn as a dot off the line. */
  apart?: boolean;
  /** From a solver that did not converge. */
  flagged?: boolean;
}

export interface Series {
  name: string;
  colour: string;
  dash?: number[];
  /** Whether its interval is left undrawn. */
  bare?: boolean;
}

export interface ValueAxis {
  title: string;
  domain: [number, number];
  log?: boolean;
  /** As d3-format reads it. */
  format?: string;
}

export interface CurveStyle {
  layers: number[];
  legend: string;
  series: Series[];
  axis: ValueAxis;
}

export interface Heading {
  text: string;
  subtitle?: string | string[];
}

export function readingOf(row: Omit<Reading, "series">, series: string): Reading {
  const { layer, value, low, high, n } = row;
  return { series, layer, value, low, high, n };
}

/** The least and the greatest of the values and their bounds that are above `floor`. */
export function extent(
  rows: readonly (Bounds & { value: number | null })[],
  floor = -Infinity,
): [number, number] {
  const numbers = rows.flatMap(({ value, low, high }) => [value, low, high]).filter((each) => each !== null);
  return numbers
    .filter((each) => each > floor)
    .reduce<[number, number]>(
      ([low, high], each) => [Math.min(low, each), Math.max(high, each)],
      [Infinity, -Infinity],
    );
}

/** Values by layer, each series with its interval as a band. */
export function curvePanel(
  heading: Heading,
  readings: Reading[],
  { layers, legend, series, axis }: CurveStyle,
): Panel {
  const { title, domain, log, format } = axis;
  const x = {
    field: "layer",
    type: "quantitative",
    title: "Layer",
    scale: { domain: [layers[0], layers[layers.length - 1]], nice: false, padding: 6 },
    axis: { tickMinStep: 1, tickCount: 6, format: "d", grid: false },
  } satisfies Encoding["x"];
  const y = {
    field: "value",
    type: "quantitative",
    title,
    scale: { ...(log ? { type: "log" } : { zero: false }), domain, nice: false, padding: 5, clamp: true },
    axis: {
      minExtent: 26,
      ...(log ? { values: logTicks(domain), format: ",~r" } : { tickCount: 5, format }),
    },
  } satisfies Encoding["y"];

  const names = series.map(({ name }) => name);
  const bySeries = { field: "series", type: "nominal", title: legend } as const;
  const stroke = { ...bySeries, scale: { domain: names, range: series.map(({ colour }) => colour) } };
  // A field of its own, or Vega-Lite would merge this absent legend with the lines'.
  const fill = { ...stroke, field: "tint", legend: null };
  const strokeDash = {
    ...bySeries,
    scale: { domain: names, range: series.map(({ dash }) => dash ?? [1, 0]) },
    legend: { symbolType: "stroke", symbolSize: 500, symbolStrokeWidth: 2 },
  };

  const bare = new Set(series.flatMap(({ name, bare }) => (bare ? [name] : [])));
  const values = readings.map((reading) => ({
    ...reading,
    tint: reading.series,
    banded: !bare.has(reading.series),
    dotted: reading.apart === true || layers.length < 6,
    // A logarithmic axis ends above 0, and so does a band on it.
    floor: reading.low === null || !log ? reading.low : Math.max(reading.low, domain[0]),
  }));
  const band = { x, y: { ...y, field: "floor" }, y2: { field: "high" } };
  const where = (filter: string): Pick<Layer, "transform"> => ({ transform: [{ filter }] });
  return {
    title: heading,
    data: { values },
    layer: [
      {
        ...where("datum.banded && !datum.apart"),
        mark: { type: "area", opacity: 0.15, aria: false },
        encoding: { ...band, fill },
      },
      {
        ...where("datum.banded && datum.dotted"),
        mark: { type: "rule", aria: false },
        encoding: { ...band, stroke },
      },
      {
        ...where("!datum.apart"),
        mark: { type: "line", strokeWidth: 1.6, strokeJoin: "round", aria: false },
        encoding: { x, y, stroke, strokeDash },
      },
      {
        ...where("datum.dotted"),
        mark: { type: "circle", size: 22, opacity: 1, aria: false },
        encoding: { x, y, fill },
      },
      {
        ...where("datum.flagged"),
        mark: { type: "text", text: "×", fontSize: 16, aria: false },
        encoding: { x, y },
      },
      layerRule("quantitative"),
    ],
  };
}

/** The line that follows the page's slider. */
export function layerRule(type: "quantitative" | "ordinal"): Layer {
  return {
    data: { values: [{}] },
    transform: [{ calculate: LAYER_SIGNAL, as: "layer" }, { filter: "isValid(datum.layer)" }],
    mark: { type: "rule", color: INK, opacity: 0.55, aria: false },
    encoding: { x: { field: "layer", type, title: "Layer" } },
  };
}

/** 1, 2 and 5 in each decade, or undefined where the range is too narrow for that to make an axis. */
function logTicks([low, high]: [number, number]): number[] | undefined {
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
    for (const digit of high / low > 1e4 ? [1] : [1, 2, 5]) ticks.push(Number(`${digit}e${power}`));
  }
  const inside = ticks.filter((tick) => tick >= low && tick <= high);
  return inside.length >= 2 ? inside : undefined;
}
