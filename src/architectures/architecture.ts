import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { Weights } from "../checkpoint/weights.js";
import type { Value } from "../graph/builder.js";
import { ACTIVATIONS } from "../graph/layers.js";
import type { Network, Place } from "../graph/network.js";
import type { ImageProcessor } from "../vision/processor.js";

/** Picks the wanted tokens. A block calls it once its tokens have mixed, and does the rest of its work on those alone. */
export type Keep = (all: Value) => Value;

/** A model as embed, block i, final norm, head. */
export interface Architecture {
  /** The config values that decide the numbers, with defaults filled in. */
  config: unknown;
  hidden: number;
  blocks: number;
  vocabulary: number;
  /** The most tokens that the model takes. */
  context: number;
  /** Layer 0, as [tokens, hidden]. */
  embed(weights: Weights, ids: readonly number[], places: readonly Place[]): Float32Array;
  /** `index` counts from 0, so this gives layer `index` + 1. */
  block(net: Network, x: Value, index: number, keep?: Keep): Value;
  finalNorm(net: Network, x: Value): Value;
  /** The embedding that serves as the head, unless the checkpoint stores one. */
  tiedHead?: string;
  /** Matches the tensors that must all be used: one left over would be a feature that is silently missing. */
  blockTensors: RegExp;
  vision?: Vision;
}

/** A vision tower, and the projection of its features into the language model. */
export interface Vision {
  /** The token whose embeddings an image's features replace. */
  imageToken: number;
  /** The tokens that a chat template puts before and after it. */
  brackets?: [number, number];
  /** Reads preprocessor_config.json. */
  processor: z.ZodType<ImageProcessor>;
  /** A patch's side, in pixels. */
  patch: number;
  /** The side, in patches, of the square that makes one token. */
  merge: number;
  /** One view's features, each [1, tokens, hidden]: the embeddings, and then a pass's `additions`. */
  encode(net: Network, patches: Value): Value[];
  /** The tensor that stands between rows of features, where a layout asks for that. */
  separator?: string;
  /** As `blockTensors`. */
  tensors: RegExp;
}

/** Reads one `model_type`'s config.json into its architecture. */
export type Family = z.ZodType<Architecture>;

export const count = z.int().positive();
export const activation = z.enum(ACTIVATIONS, `${NOT_IMPLEMENTED} activation`);

/** A language model as part of a larger one, whose config may also tie the head. */
export function within(
  config: { tie_word_embeddings: boolean },
  text: Architecture,
  vision?: Vision,
): Architecture {
  // transformers 4 tied by the inner config and version 5 ties by the outer. Both store a head that is not tied.
  return { ...text, config, tiedHead: config.tie_word_embeddings ? "embed_tokens" : text.tiedHead, vision };
}
