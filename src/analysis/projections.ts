import type { Gram } from "../numerics/gram.js";
import { pca } from "../numerics/pca.js";
import { stratifiedSample } from "../numerics/sampling.js";
import { tsne } from "../numerics/tsne.js";
import { chooseLayers } from "../store/layers.js";
import { MARKER_SITES, type Row, TOKEN_SITES } from "../store/tables.js";
import type { AnalyzeSettings } from "./options.js";
import type { Checkpoint } from "./results.js";

export type RowSet = "markers" | "code_tokens" | "calls" | "other";

export interface Projection {
  checkpoint: string;
  layer: number;
  set: RowSet;
  method: "pca" | "tsne";
  /** Indices into the store's rows, alongside `x` and `y`. */
  rows: number[];
  /** The rows that there were before any sampling. */
  eligible: number;
  x: Float64Array;
  y: Float64Array;
  /** For PCA, each axis's share of the variance. */
  explained?: number[];
}

export interface ProjectedRows {
  set: RowSet;
  rows: number[];
  eligible: number;
}

const SETS: Record<RowSet, (row: Row) => boolean> = {
  markers: ({ site }) => MARKER_SITES.includes(site ?? ""),
  code_tokens: ({ site }) => site === "code_token",
  calls: ({ site, category }) => site === "code_token" && category === "function_call",
  other: ({ site }) => ![...MARKER_SITES, ...TOKEN_SITES].includes(site ?? ""),
};

/** Fewer points than this show nothing. */
const FEWEST_POINTS = 5;

function projectedRows(rows: readonly Row[], { maxRows, seed }: AnalyzeSettings): ProjectedRows[] {
  return (Object.keys(SETS) as RowSet[]).flatMap((set) => {
    const members = [...rows.keys()].filter((index) => SETS[set](rows[index]));
    if (members.length < FEWEST_POINTS) return [];
    const stratum = (index: number): string =>
      JSON.stringify([rows[index].site, rows[index].step, rows[index].category]);
    return [{ set, rows: stratifiedSample(members, stratum, maxRows, seed), eligible: members.length }];
  });
}

/** The sets of rows to project at each layer. */
export function planProjections(
  { name, rows, layers }: Checkpoint,
  settings: AnalyzeSettings,
): (layer: number) => ProjectedRows[] {
  const projected = settings.only.includes("projections") ? projectedRows(rows, settings) : [];
  const shown = chooseLayers(settings.figureLayers ?? spread(layers), layers, `The analysis of ${name}`);
  return (layer) => (shown.includes(layer) ? projected : []);
}

/** Up to four layers from shallow to deep. The embedding shows only which token it is, so it comes last in line. */
function spread(layers: readonly number[]): number[] {
  const deep = layers.length > 4 ? layers.filter((layer) => layer > 0) : layers;
  return [0, 1, 2, 3].map((third) => deep[Math.round((third * (deep.length - 1)) / 3)]);
}

export function project(
  place: Pick<Projection, "checkpoint" | "layer">,
  set: ProjectedRows,
  products: Gram,
  seed: number,
): Projection[] {
  const [components, embedding] = [pca(products, 2), tsne(products, { seed })];
  // Rows that are all the same have no picture.
  if (!components || !embedding) return [];
  const { scores, explained } = components;
  return [
    { ...place, ...set, method: "pca", x: scores[0], y: scores[1], explained },
    { ...place, ...set, method: "tsne", x: embedding.x, y: embedding.y },
  ];
}
