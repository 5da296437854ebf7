import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { Value } from "../graph/builder.js";
import { layerNorm, mlp } from "../graph/layers.js";
import type { Network } from "../graph/network.js";
import { CLIP_NAMES, embedPatches, visionBlocks, withClassToken } from "../graph/vision-transformer.js";
import { anyResolution } from "../vision/any-resolution.js";
import { activation, type Architecture, count, type Family, within } from "./architecture.js";
import { textConfig, towerFields, towerOf } from "./nested-config.js";

const fields = z.object({
  text_config: textConfig("llama"),
  vision_config: towerFields.extend({
    model_type: z.literal("clip_vision_model", `${NOT_IMPLEMENTED} tower`).optional(),
  }),
  image_token_index: count.default(32_000),
  image_grid_pinpoints: z.array(z.array(count).length(2)).min(1),
  projector_hidden_act: activation.default("gelu"),
  multimodal_projector_bias: z.boolean().default(true),
  vision_feature_layer: z.literal([-1, -2], NOT_IMPLEMENTED).default(-2),
  vision_feature_select_strategy: z.literal("default", NOT_IMPLEMENTED).optional(),
  tie_word_embeddings: z.boolean().default(false),
});

function describe(config: z.output<typeof fields>): Architecture {
  const { text_config: text, vision_config: own } = config;
  const tower = { ...towerOf(own), names: CLIP_NAMES };
  const { width, patch, across } = tower;
  const depth = own.num_hidden_layers + 1 + config.vision_feature_layer;

  function encode(net: Network, patches: Value): Value[] {
    const name = "vision_tower.embeddings";
    const x = embedPatches(net, patches, `${name}.patch_embedding`, [width, 3, patch, patch], false);
    const token = net.reshape(net.weight(`${name}.class_embedding`, [width]), [1, 1, width]);
    const placed = withClassToken(
      net,
      x,
      token,
      net.weight(`${name}.position_embedding.weight`, [across ** 2 + 1, width], true),
      across,
    );
    // The misspelling is CLIP's.
    const normed = layerNorm(net, placed, "vision_tower.pre_layrnorm", width, tower.epsilon);
    const features = net.slice(
      visionBlocks(net, normed, "vision_tower.encoder.layers", depth, tower)[depth],
      1,
      1,
    );
    return [
      mlp(
        net,
        features,
        ["multi_modal_projector.linear_1", "multi_modal_projector.linear_2"],
        [width, text.hidden, text.hidden],
        config.projector_hidden_act,
        config.multimodal_projector_bias,
      ),
    ];
  }

  return within(config, text, {
    imageToken: config.image_token_index,
    processor: anyResolution(own.image_size, patch, config.image_grid_pinpoints),
    patch,
    merge: 1,
    encode,
    separator: "image_newline",
    // Checkpoints store all of CLIP, and the features are taken before its end.
    tensors: new RegExp(
      `^(vision_tower|multi_modal_projector)\\.(?!encoder\\.layers\\.${depth}\\.|post_layernorm\\.|embeddings\\.position_ids$)`,
    ),
  });
}

export const llavaNext: Family = fields.transform(describe);
