import type { Gram } from "../numerics/gram.js";
import { pca } from "../numerics/pca.js";
import { seededRandom } from "../numerics/random.js";
import { groupBy, stratifiedSample } from "../numerics/sampling.js";
import { tsne } from "../numerics/tsne.js";
import { chooseLayers } from "../store/layers.js";
import { MARKER_SITES, POOLED_SITES, type Row, TOKEN_SITES } from "../store/tables.js";
import type { AnalyzeSettings } from "./options.js";
import type { Checkpoint } from "./results.js";

export type RowSet = "markers" | "code_tokens" | "calls" | "pooled" | "other";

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
  /** Whether t-SNE is wanted as well as PCA. */
  embed: boolean;
}

const SETS: Record<RowSet, (row: Row) => boolean> = {
  markers: ({ site }) => MARKER_SITES.includes(site ?? ""),
  code_tokens: ({ site }) => site === "code_token",
  calls: ({ site, category }) => site === "code_token" && category === "function_call",
  pooled: ({ site }) => POOLED_SITES.includes(site ?? ""),
  other: ({ site }) => ![...MARKER_SITES, ...TOKEN_SITES, ...POOLED_SITES].includes(site ?? ""),
};

/** Fewer points than this show nothing. */
const FEWEST_POINTS = 5;

const FIGURE_LAYERS = 4;

/** t-SNE takes about 1 ms a point, 40 times as long as PCA, so code tokens and large sets get only so many layers. */
const TSNE_LAYERS = 10;
const MOST_AT_EVERY_LAYER = 2000;

/** The sets of rows to project at each layer. */
export function planProjections(
  checkpoint: Checkpoint,
  settings: AnalyzeSettings,
): (layer: number) => ProjectedRows[] {
  const embedded = [...figureLayers(checkpoint, settings), ...spread(checkpoint.layers, TSNE_LAYERS)];
  const sets = settings.only.includes("projections") ? projectedRows(checkpoint.rows, settings) : [];
  return (layer) =>
    sets.map((chosen) => {
      const isCode = chosen.set === "code_tokens" || chosen.set === "calls";
      const everywhere = !isCode && chosen.rows.length <= MOST_AT_EVERY_LAYER;
      return { ...chosen, embed: everywhere || embedded.includes(layer) };
    });
}

/** The layers that a printed figure or table shows. */
export function figureLayers({ name, layers }: Checkpoint, settings: AnalyzeSettings): number[] {
  return chooseLayers(
    settings.figureLayers ?? spread(layers, FIGURE_LAYERS),
    layers,
    `The analysis of ${name}`,
  );
}

/** Up to `count` layers from shallow to deep. The embedding shows only which token it is, so it comes last in line. */
function spread(layers: readonly number[], count: number): number[] {
  return evenlySpread(layers.length > count ? layers.filter((layer) => layer > 0) : layers, count);
}

/** Up to `count` items, the first and the last among them. */
export function evenlySpread<T>(items: readonly T[], count: number): T[] {
  if (items.length <= count) return [...items];
  return Array.from(
    { length: count },
    (_, place) => items[Math.round((place * (items.length - 1)) / (count - 1))],
  );
}

function projectedRows(
  rows: readonly Row[],
  { maxRows, seed }: AnalyzeSettings,
): Omit<ProjectedRows, "embed">[] {
  const stratum = (index: number): string =>
    JSON.stringify([rows[index].site, rows[index].step, rows[index].category]);
  return (Object.keys(SETS) as RowSet[]).flatMap((set) => {
    const members = [...rows.keys()].filter((index) => SETS[set](rows[index]));
    if (members.length < FEWEST_POINTS) return [];
    const whole = set === "markers" ? wholeTraces(members, rows, maxRows, seed) : [];
    const chosen = whole.length >= FEWEST_POINTS ? whole : stratifiedSample(members, stratum, maxRows, seed);
    return [{ set, rows: chosen, eligible: members.length }];
  });
}

/** At most `limit` rows, of whole traces so that no path misses a step. Checkpoints take traces in the same order. */
function wholeTraces(members: number[], rows: readonly Row[], limit: number, seed: number): number[] {
  const traces = [...groupBy(members, (index) => rows[index].trace)]
    .map(([trace, own]) => ({ own, rank: seededRandom("projected", seed, trace)() }))
    .sort((a, b) => a.rank - b.rank);
  const chosen: number[] = [];
  for (const { own } of traces) if (chosen.length + own.length <= limit) chosen.push(...own);
  return chosen.sort((a, b) => a - b);
}

export function project(
  place: Pick<Projection, "checkpoint" | "layer">,
  { embed, ...set }: ProjectedRows,
  products: Gram,
  seed: number,
): Projection[] {
  const components = pca(products, 2);
  // Rows that are all the same have no picture.
  if (!components) return [];
  const { scores, explained } = components;
  const linear: Projection = { ...place, ...set, method: "pca", x: scores[0], y: scores[1], explained };
  const embedding = embed ? tsne(products, { seed }) : null;
  return embedding
    ? [linear, { ...place, ...set, method: "tsne", x: embedding.x, y: embedding.y }]
    : [linear];
}
