import type { Config } from "vega-lite";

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
export const INK = "#222222";

export const THEME = {
  font: "Arimo, Arial, Helvetica, sans-serif",
  background: "white",
  padding: 8,
  view: { stroke: "#c8c8c8" },
  concat: { spacing: 16 },
  axis: {
    labelFontSize: 11,
    titleFontSize: 11,
    titleFontWeight: "normal",
    labelColor: INK,
    titleColor: INK,
    gridColor: "#ececec",
    domain: false,
    tickColor: "#999999",
    tickSize: 4,
  },
  legend: {
    orient: "top",
    direction: "horizontal",
    offset: 14,
    columnPadding: 14,
    labelFontSize: 12,
    titleFontSize: 12,
    labelColor: INK,
    titleColor: INK,
    symbolOpacity: 1,
    symbolLimit: 0,
  },
  title: { fontSize: 12, color: INK, subtitleFontSize: 11, subtitleColor: "#555555", offset: 6 },
} satisfies Config;
