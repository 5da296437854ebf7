import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { Weights } from "../checkpoint/weights.js";
import type { Value } from "../graph/builder.js";
import { ACTIVATIONS, linear } from "../graph/layers.js";
import type { Network } from "../graph/network.js";

/** A model as embed, block i, final norm, head. */
export interface Architecture {
  /** The config values that decide the numbers, with defaults filled in. */
  config: unknown;
  hidden: number;
  blocks: number;
  /** The most tokens that the model takes. */
  context: number;
  /** Layer 0, as [tokens, hidden]. */
  embed(weights: Weights, ids: readonly number[], positions: readonly number[]): Float32Array;
  /** `index` counts from 0, so this gives layer `index` + 1. */
  block(net: Network, x: Value, index: number): Value;
  finalNorm(net: Network, x: Value): Value;
  /** Logits, from the normed last layer. */
  head(net: Network, x: Value, weights: Weights): Value;
  /** Matches the tensors that must all be used: one left over would be a feature that is silently missing. */
  blockTensors: RegExp;
}

/** Reads one `model_type`'s config.json into its architecture. */
export type Family = z.ZodType<Architecture>;

export const count = z.int().positive();
export const activation = z.enum(ACTIVATIONS, `${NOT_IMPLEMENTED} activation`);

/** A head that may be tied to the embedding. As in transformers 5, one that the checkpoint stores is used. */
export function languageHead(
  embedding: string,
  shape: [number, number],
  tied: boolean,
): Architecture["head"] {
  return (net, x, { names }) =>
    linear(net, x, tied && !names.includes("lm_head.weight") ? embedding : "lm_head", shape, false);
}
