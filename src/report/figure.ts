import type { Config, TopLevelSpec } from "vega-lite";
import type { Analysis, Checkpoint } from "../analysis/results.js";

export interface Figure {
  /** The stem of its files. */
  name: string;
  title: string;
  /** How to read it. */
  caption: string;
  spec: TopLevelSpec;
}

/** A view inside a figure. */
export type Panel = Extract<TopLevelSpec, { vconcat: unknown }>["vconcat"][number];

export type Encoding = NonNullable<Extract<TopLevelSpec, { mark: unknown }>["encoding"]>;

/** Okabe and Ito's palette for colour-blind readers, extended from Tol's muted one. */
export const PALETTE = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#332288",
  "#882255",
  "#000000",
];
export const NEUTRAL = "#a6a6a6";

const INK = "#222222";

const CONFIG: Config = {
  font: "Arimo, Arial, Helvetica, sans-serif",
  background: "white",
  padding: 12,
  view: { stroke: "#c8c8c8" },
  concat: { spacing: 16 },
  axis: {
    labelFontSize: 11,
    titleFontSize: 12,
    titleFontWeight: "normal",
    labelColor: INK,
    titleColor: INK,
    gridColor: "#ececec",
    domain: false,
    tickColor: "#999999",
    tickSize: 4,
  },
  legend: {
    labelFontSize: 12,
    titleFontSize: 12,
    labelColor: INK,
    titleColor: INK,
    symbolOpacity: 1,
    labelLimit: 240,
  },
  title: { fontSize: 12, color: INK, subtitleFontSize: 11, subtitleColor: "#555555", offset: 6 },
};

export interface Layout {
  name: string;
  title: string;
  caption: string;
  /** Drawn under the title, so that they travel with the image. */
  caveats: string[];
  rows: Panel[][];
}

export function composeFigure(
  { checkpoints }: Analysis,
  { name, title, caption, caveats, rows }: Layout,
): Figure {
  const subtitle = [...syntheticNotice(checkpoints), ...caveats];
  const spec: TopLevelSpec = {
    $schema: "https://vega.github.io/schema/vega-lite/v6.json",
    description: caption,
    title: {
      text: title,
      ...(subtitle.length > 0 && { subtitle }),
      anchor: "start",
      fontSize: 15,
      offset: 14,
    },
    vconcat: rows.map((hconcat) => ({ hconcat })),
    config: CONFIG,
  };
  return { name, title, caption, spec };
}

/** Records say that they are synthetic with a field of that name, which `generate` turns from true to "problem". */
export function syntheticNotice(checkpoints: readonly Checkpoint[]): string[] {
  const marks = checkpoints.flatMap(({ rows }) => rows.map(({ synthetic }) => synthetic));
  const degree = (mark: unknown): string =>
    marks.every((each) => each === mark) ? "Synthetic" : "Partly synthetic";
  return [
    ...(marks.includes(true) ? [`${degree(true)} traces: written by a program, not by a model.`] : []),
    ...(marks.includes("problem") ? [`${degree("problem")} problems, answered by a model.`] : []),
  ];
}

/** "64", or "58–64". */
export function range(values: readonly number[]): string {
  const sorted = [...new Set(values)].sort((a, b) => a - b).map((value) => value.toLocaleString("en"));
  return sorted.length === 1 ? sorted[0] : `${sorted[0]}–${sorted[sorted.length - 1]}`;
}

/** Rows of at most `width` panels. */
export function wrap<T>(panels: readonly T[], width: number): T[][] {
  return Array.from({ length: Math.ceil(panels.length / width) }, (_, row) =>
    panels.slice(row * width, (row + 1) * width),
  );
}

/** The x encoding of every curve. */
export function layerAxis({ checkpoints }: Analysis): NonNullable<Encoding["x"]> {
  const layers = checkpoints.flatMap((checkpoint) => checkpoint.layers);
  return {
    field: "layer",
    type: "quantitative",
    title: "Layer",
    scale: { domain: [Math.min(...layers), Math.max(...layers)], nice: false, padding: 6 },
    axis: { tickMinStep: 1, tickCount: 6, format: "d", grid: false },
  };
}
