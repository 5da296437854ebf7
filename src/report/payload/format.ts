import type { Projection, RowSet } from "../../analysis/projections.js";
import type { Legend } from "../charts/scatter.js";

// What the page carries for its script. Each block is unpacked only when it is wanted, which keeps a large page quick.

/** The id of the element that holds a block. */
export type BlockId = string;

/** The element that holds the `Index`. */
export const INDEX_BLOCK: BlockId = "index";

export interface Index {
  layers: number[];
  /** The one that the page opens at. */
  layer: number;
  /** Caveats that belong on every chart. */
  notices: string[];
  clouds: { set: RowSet; title: string; block: BlockId }[];
}

/** One set of rows, in every checkpoint, layer and projection. */
export interface Cloud {
  set: RowSet;
  title: string;
  caption: string;
  caveats: string[];
  sample: string;
  /** The ways to colour it, the usual one first. */
  legends: (Legend & { label: string })[];
  members: Member[];
}

/** One checkpoint's part of a cloud. */
export interface Member {
  checkpoint: string;
  /** Whether its layer 0 is known to be the embedding. */
  extracted: boolean;
  /** In drawing order. */
  points: Point[];
  /** For each legend, each point's place in its domain. */
  classes: number[][];
  /** Each trace of the points, and the block of `TraceText[]` that has it. */
  traces: [string, BlockId][];
  views: View[];
}

export interface Point {
  /** Counts the store's rows from 0. */
  row: number;
  trace: string;
  site: string | null;
  step: number | null;
  token: number | null;
  text: string | null;
  category: string | null;
  label: string | null;
  /** The token's place in the response; negative within the prompt, counted from its end. */
  span: [number, number] | null;
}

/** The number of steps in which a view's coordinates cross their range. */
export const GRID = 65535;

export interface View extends Pick<Projection, "method" | "layer" | "explained"> {
  /** The least and the greatest x, and then y. */
  ranges: [number, number][];
  /** Little-endian uint16: each point's x, and then each one's y. */
  block: BlockId;
}

export interface TraceText {
  trace: string;
  question: string | null;
  prompt: string | null;
  response: string | null;
  labels: [string, string][];
  pictures: Picture[];
}

export interface Picture {
  /** The step whose code drew it; null for one of the problem's own. */
  step: number | null;
  /** Where in the response the next step begins; null after the last. */
  before: number | null;
  /** In the store. */
  file: string;
  /** The id of the element that holds its data URL, unless the page had no room for it. */
  block: BlockId;
}
