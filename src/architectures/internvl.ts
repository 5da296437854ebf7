import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { Value } from "../graph/builder.js";
import { layerNorm, mlp, rmsNorm } from "../graph/layers.js";
import type { Network } from "../graph/network.js";
import {
  embedPatches,
  visionBlocks,
  type VisionTransformer,
  withClassToken,
} from "../graph/vision-transformer.js";
import { dynamicTiles } from "../vision/dynamic-tiles.js";
import { activation, type Architecture, count, type Family, within } from "./architecture.js";
import { side, textConfig, towerFields, towerOf } from "./nested-config.js";

const fields = z.object({
  text_config: textConfig("qwen2"),
  vision_config: towerFields.extend({
    hidden_size: count.default(1024),
    intermediate_size: count.default(4096),
    num_hidden_layers: count.default(24),
    num_attention_heads: count.default(16),
    image_size: side.default(448),
    patch_size: side.default(14),
    hidden_act: activation.default("gelu"),
    layer_norm_eps: z.number().nonnegative().default(1e-6),
    norm_type: z.enum(["layer_norm", "rms_norm"], NOT_IMPLEMENTED).default("layer_norm"),
    attention_bias: z.boolean().default(false),
    use_qk_norm: z.boolean().default(false),
    use_absolute_position_embeddings: z.boolean().default(true),
    use_mean_pooling: z.boolean().default(true),
  }),
  image_token_id: count.default(151_667),
  downsample_ratio: z.literal(0.5, NOT_IMPLEMENTED).optional(),
  projector_hidden_act: activation.default("gelu"),
  vision_feature_layer: z.literal(-1, NOT_IMPLEMENTED).optional(),
  vision_feature_select_strategy: z.literal("default", NOT_IMPLEMENTED).optional(),
  tie_word_embeddings: z.boolean().default(true),
});

function describe(config: z.output<typeof fields>): Architecture {
  const { text_config: text, vision_config: own } = config;
  const { patch, across, ...shape } = towerOf(own);
  const { width, epsilon } = shape;
  const tower: VisionTransformer = {
    ...shape,
    norm: own.norm_type === "rms_norm" ? rmsNorm : layerNorm,
    queryKeyValueBias: own.attention_bias,
    names: {
      norms: ["layernorm_before", "layernorm_after"],
      inputs: ["attention.q_proj", "attention.k_proj", "attention.v_proj"],
      queryKeyNorms: own.use_qk_norm ? ["attention.q_norm", "attention.k_norm"] : undefined,
      output: "attention.projection_layer",
      mlp: ["mlp.fc1", "mlp.fc2"],
      scales: ["lambda_1", "lambda_2"],
    },
  };

  function encode(net: Network, patches: Value): Value[] {
    const name = "vision_tower.embeddings";
    const x = embedPatches(
      net,
      patches,
      `${name}.patch_embeddings.projection`,
      [width, 3, patch, patch],
      true,
    );
    const table = own.use_absolute_position_embeddings
      ? net.reshape(net.weight(`${name}.position_embeddings`, [1, across ** 2 + 1, width]), [-1, width])
      : undefined;
    const placed = withClassToken(net, x, net.weight(`${name}.cls_token`, [1, 1, width]), table, across);
    const last = visionBlocks(net, placed, "vision_tower.encoder.layer", own.num_hidden_layers, tower)[
      own.num_hidden_layers
    ];
    const features = own.use_mean_pooling
      ? last
      : layerNorm(net, last, "vision_tower.layernorm", width, epsilon);
    const merged = net.reshape(net.slice(features, 1, 1), [1, -1, 4 * width]);
    const normed = layerNorm(net, merged, "multi_modal_projector.layer_norm", 4 * width, 1e-5);
    return [
      mlp(
        net,
        normed,
        ["multi_modal_projector.linear_1", "multi_modal_projector.linear_2"],
        [4 * width, text.hidden, text.hidden],
        config.projector_hidden_act,
      ),
    ];
  }

  return within(config, text, {
    imageToken: config.image_token_id,
    processor: dynamicTiles(own.image_size, (across / 2) ** 2),
    patch,
    merge: 2,
    encode,
    tensors: /^(vision_tower|multi_modal_projector)\.(?!embeddings\.mask_token$)/,
  });
}

/** InternVL3 and InternVL3.5, in transformers' own format. */
export const internVl: Family = fields.transform(describe);
