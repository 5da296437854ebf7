import { z } from "zod";
import type { Value } from "../graph/builder.js";
import { layerNorm, linear } from "../graph/layers.js";
import type { Network } from "../graph/network.js";
import { addPositions, CLIP_NAMES, embedPatches, visionBlocks } from "../graph/vision-transformer.js";
import { markedTiles } from "../vision/marked-tiles.js";
import { activation, type Architecture, count, type Family, within } from "./architecture.js";
import { textConfig, towerFields, towerOf } from "./nested-config.js";

const fields = z.object({
  text_config: textConfig("llama"),
  vision_config: towerFields.extend({
    hidden_size: count.default(1152),
    num_attention_heads: count.default(16),
    hidden_act: activation.default("gelu_pytorch_tanh"),
    layer_norm_eps: z.number().nonnegative().default(1e-6),
  }),
  image_token_id: count.default(128_257),
  scale_factor: count.default(2),
  tie_word_embeddings: z.boolean().default(false),
});

function describe(config: z.output<typeof fields>): Architecture {
  const { text_config: text, vision_config: own, scale_factor: merge } = config;
  const tower = { ...towerOf(own), names: CLIP_NAMES };
  const { width, patch, across } = tower;
  const merged = width * merge * merge;

  function encode(net: Network, patches: Value): Value[] {
    const x = embedPatches(
      net,
      patches,
      "vision_model.embeddings.patch_embedding",
      [width, 3, patch, patch],
      true,
    );
    const table = net.weight("vision_model.embeddings.position_embedding.weight", [across ** 2, width], true);
    const states = visionBlocks(
      net,
      addPositions(net, x, table, across),
      "vision_model.encoder.layers",
      own.num_hidden_layers,
      tower,
    );
    const normed = layerNorm(
      net,
      states[own.num_hidden_layers],
      "vision_model.post_layernorm",
      width,
      tower.epsilon,
    );
    return [
      linear(
        net,
        net.reshape(normed, [1, -1, merged]),
        "connector.modality_projection.proj",
        [text.hidden, merged],
        false,
      ),
    ];
  }

  return within(config, text, {
    imageToken: config.image_token_id,
    processor: markedTiles(own.image_size, (across / merge) ** 2),
    patch,
    merge,
    encode,
    tensors: /^(vision_model|connector)\./,
  });
}

/** SmolVLM, whose `model_type` is idefics3 or smolvlm. */
export const smolVlm: Family = fields.transform(describe);
