import type { Projection } from "../../analysis/projections.js";
import type { Encoding, Layer, Panel } from "./figure.js";
import { INK, NEUTRAL } from "./theme.js";

/** How classes are told apart. `domain`, `colours` and `shapes` run alongside each other. */
export interface Legend {
  title: string;
  domain: string[];
  colours: string[];
  shapes: string[];
}

export interface Dot {
  x: number;
  y: number;
  class: string;
}

/** A stop on one trace's path, with its place in the order and the text beside it. */
export interface Stop extends Dot {
  order: number;
  text: string;
}

export const METHOD_NAMES: Record<Projection["method"], string> = { pca: "PCA", tsne: "t-SNE" };

export const METHOD_CAVEATS: Record<Projection["method"], string> = {
  pca: "Each panel has its own axes and scale.",
  tsne: "t-SNE keeps neighbours, not distances or cluster sizes.",
};

/** Literal in a file; on the page, signals and named data sets, which change without a new chart. */
export interface ScatterContent {
  texts: Record<"title" | "note" | "x" | "y", string | { signal: string }>;
  dots: { values: Dot[] } | { name: string };
  count: number;
  /** One trace's dots, which are `joined` if their order is a path. */
  trace?: { stops: { values: Stop[] } | { name: string }; joined: boolean };
}

export function axisTitles({ explained }: Pick<Projection, "explained">): { x: string; y: string } {
  const title = (axis: number): string =>
    explained ? `PC${axis + 1} (${(100 * explained[axis]).toFixed(1)}%)` : `t-SNE ${axis + 1}`;
  return { x: title(0), y: title(1) };
}

/** Grey goes underneath, and all else keeps its order. */
export function greyFirst<T extends Dot>(dots: readonly T[], { domain, colours }: Legend): T[] {
  const grey = new Set(domain.filter((_, index) => colours[index] === NEUTRAL));
  return [...dots.filter((dot) => grey.has(dot.class)), ...dots.filter((dot) => !grey.has(dot.class))];
}

export function scatterPanel(
  { texts, dots, count, trace }: ScatterContent,
  legend: Legend,
  scale = 1,
): Panel {
  const position = (field: "x" | "y"): NonNullable<Encoding["x"]> => ({
    field,
    type: "quantitative",
    scale: { zero: false, nice: false, padding: 12 },
    axis: { title: texts[field], labels: false, ticks: false, grid: false, titlePadding: 4 },
  });
  const place = { x: position("x"), y: position("y") };
  const { title, domain, colours, shapes } = legend;
  const byClass = { field: "class", type: "nominal", title } as const;
  const encoding = {
    ...place,
    color: { ...byClass, scale: { domain, range: colours }, legend: { symbolSize: 80 } },
    shape: { ...byClass, scale: { domain, range: shapes } },
  };
  const size = scale * (count > 1500 ? 10 : 20);
  const layer: Layer[] = [
    {
      data: dots,
      mark: { type: "point", filled: true, opacity: trace ? 0.25 : 0.75, size, aria: false },
      encoding,
    },
  ];
  if (trace) {
    const data = trace.stops;
    const label = {
      type: "text",
      dx: 7,
      dy: -9,
      align: "left",
      fontSize: 12,
      fontWeight: "bold",
      aria: false,
    } as const;
    const labelled = { ...place, text: { field: "text" } };
    if (trace.joined) {
      const order = { field: "order", type: "quantitative" } as const;
      layer.push({
        data,
        mark: { type: "line", color: INK, strokeWidth: 1, aria: false },
        encoding: { ...place, order },
      });
    }
    layer.push(
      {
        data,
        mark: { type: "point", filled: true, opacity: 1, size: 90, stroke: INK, strokeWidth: 1, aria: false },
        encoding,
      },
      { data, mark: { ...label, stroke: "white", strokeWidth: 3 }, encoding: labelled },
      { data, mark: { ...label, color: INK }, encoding: labelled },
    );
  }
  // Vega-Lite hands a subtitle to Vega as it is, though its type leaves signals out.
  const subtitle = texts.note as string;
  return { title: { text: texts.title, ...(subtitle !== "" && { subtitle }) }, layer };
}
