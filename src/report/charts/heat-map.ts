import { type Heading, layerRule, type Reading, type ValueAxis } from "./curves.js";
import type { Panel } from "./figure.js";

export interface HeatStyle {
  layers: number[];
  /** The readings' series, from the bottom up. */
  steps: string[];
  axis: ValueAxis;
  /** Whether the values are changes, so that 0 is the colours' middle. */
  signed: boolean;
}

/** Values by layer and training step. A cell with no value stays white, which is not among the colours. */
export function heatPanel(
  heading: Heading,
  readings: Reading[],
  { layers, steps, axis, signed }: HeatStyle,
): Panel {
  const { title, domain, log, format } = axis;
  const labelled = layers.filter((_, index) => index % Math.ceil(layers.length / 8) === 0);
  const encoding = {
    x: {
      field: "layer",
      type: "ordinal",
      title: "Layer",
      scale: { domain: layers },
      axis: { values: labelled, labelAngle: 0 },
    },
    y: {
      field: "series",
      type: "ordinal",
      title: "Training step",
      scale: { domain: steps.toReversed() },
      axis: { labelOverlap: true, labelLimit: 90 },
    },
  } as const;
  const colours = signed
    ? { range: ["#2166ac", "#e8e8e8", "#b35806"], domainMid: 0, interpolate: "lab" as const }
    : { scheme: "viridis" as const };
  return {
    title: heading,
    data: { values: readings.filter(({ value }) => value !== null) },
    layer: [
      {
        mark: { type: "rect", aria: false },
        encoding: {
          ...encoding,
          color: {
            field: "value",
            type: "quantitative",
            title,
            scale: { type: log ? "log" : "linear", domain, nice: false, ...colours },
            legend: { format: format ?? ",.3~r", gradientLength: 240, gradientThickness: 10, tickCount: 4 },
          },
        },
      },
      {
        transform: [{ filter: "datum.flagged" }],
        mark: { type: "text", text: "×", color: "#d55e00", aria: false },
        encoding,
      },
      layerRule("ordinal"),
    ],
  };
}
