import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { Value } from "../graph/builder.js";
import { layerNorm, mlp } from "../graph/layers.js";
import type { Network } from "../graph/network.js";
import { ropeFrequencies } from "../graph/rope.js";
import {
  addPositions,
  embedPatches,
  visionBlocks,
  type VisionTransformer,
} from "../graph/vision-transformer.js";
import { nativeResolution } from "../vision/native-resolution.js";
import { activation, count, type Vision } from "./architecture.js";

/** The tower of Qwen3-VL and Qwen3.5. */
export const qwenVisionFields = z.object({
  depth: count.default(27),
  hidden_size: count.default(1152),
  hidden_act: activation.default("gelu_pytorch_tanh"),
  intermediate_size: count.default(4304),
  num_heads: count.default(16),
  patch_size: count.default(16),
  spatial_merge_size: count.default(2),
  temporal_patch_size: count.default(2),
  num_position_embeddings: count.default(2304),
  rope_parameters: z
    .strictObject({
      rope_type: z.literal("axial", NOT_IMPLEMENTED).optional(),
      rope_theta: z.number().positive().optional(),
    })
    .nullish(),
});

interface Config {
  vision_config: z.output<typeof qwenVisionFields>;
  image_token_id: number;
  vision_start_token_id: number;
  vision_end_token_id: number;
}

/** `deepStack` names the tower's blocks whose outputs are added to the language model's first layers. */
export function qwenVision(config: Config, hidden: number, deepStack: number[]): Vision {
  const {
    hidden_size: width,
    num_heads: heads,
    patch_size: patch,
    spatial_merge_size: merge,
    ...own
  } = config.vision_config;
  const half = ropeFrequencies(own.rope_parameters?.rope_theta ?? 10_000, width / heads / 2);
  const tower: VisionTransformer = {
    width,
    inner: own.intermediate_size,
    heads,
    activation: own.hidden_act,
    epsilon: 1e-6,
    // Half of the pairs turn with the row, and half with the column.
    rope: {
      frequencies: Float32Array.of(...half, ...half),
      amplitude: 1,
      axes: [1, 2].flatMap((axis) => Array.from(half, () => axis)),
    },
    names: {
      norms: ["norm1", "norm2"],
      inputs: ["attn.qkv"],
      output: "attn.proj",
      mlp: ["mlp.linear_fc1", "mlp.linear_fc2"],
    },
  };

  const merged = width * merge * merge;
  /** The main merger norms each patch, and DeepStack's norm each merged token. */
  function merger(net: Network, x: Value, name: string, normWidth: number): Value {
    const normed = layerNorm(net, net.reshape(x, [1, -1, normWidth]), `${name}.norm`, normWidth, 1e-6);
    return mlp(
      net,
      net.reshape(normed, [1, -1, merged]),
      [`${name}.linear_fc1`, `${name}.linear_fc2`],
      [merged, merged, hidden],
      "gelu",
    );
  }

  function encode(net: Network, patches: Value): Value[] {
    const x = embedPatches(
      net,
      patches,
      "visual.patch_embed.proj",
      [width, 3, own.temporal_patch_size, patch, patch],
      true,
    );
    const table = net.weight("visual.pos_embed.weight", [own.num_position_embeddings, width], true);
    const placed = addPositions(net, x, table, Math.trunc(Math.sqrt(own.num_position_embeddings)));
    const states = visionBlocks(net, placed, "visual.blocks", own.depth, tower);
    const taps = deepStack
      .toSorted((a, b) => a - b)
      .map((block) =>
        merger(net, states[block + 1], `visual.deepstack_merger_list.${deepStack.indexOf(block)}`, merged),
      );
    return [merger(net, states[own.depth], "visual.merger", width), ...taps];
  }

  return {
    imageToken: config.image_token_id,
    brackets: [config.vision_start_token_id, config.vision_end_token_id],
    processor: nativeResolution(patch, merge),
    patch,
    merge,
    encode,
    tensors: /^visual\./,
  };
}
