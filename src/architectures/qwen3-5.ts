import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import { type DeltaNet, gatedDeltaNet } from "../graph/delta-net.js";
import { offsetRmsNorm } from "../graph/layers.js";
import { type Architecture, count, type Family, within } from "./architecture.js";
import { llamaFields, llamaLike } from "./llama.js";
import { qwenVision, qwenVisionFields } from "./qwen-vision.js";
import { multimodalRopeFields, readMultimodalRope } from "./rope-config.js";

const fields = llamaFields.extend({
  ...multimodalRopeFields.shape,
  vocab_size: count.default(248_320),
  intermediate_size: count.default(12_288),
  num_attention_heads: count.default(16),
  num_key_value_heads: count.default(4),
  head_dim: count.default(256),
  max_position_embeddings: count.default(32_768),
  attention_bias: z.boolean().default(false),
  attn_output_gate: z.literal(true, NOT_IMPLEMENTED).optional(),
  full_attention_interval: count.default(4),
  layer_types: z.array(z.enum(["full_attention", "linear_attention"], NOT_IMPLEMENTED)).nullish(),
  linear_conv_kernel_dim: z.int().min(2).default(4),
  linear_key_head_dim: count.default(128),
  linear_value_head_dim: count.default(128),
  linear_num_key_heads: count.default(16),
  linear_num_value_heads: count.default(32),
});

function describe(config: z.output<typeof fields>): Architecture {
  const rope = readMultimodalRope(config, config.head_dim, { sections: [11, 11, 10], rotated: 0.25 });
  const isLinear = (block: number): boolean =>
    config.layer_types
      ? config.layer_types[block] === "linear_attention"
      : (block + 1) % config.full_attention_interval !== 0;
  const deltaNet: DeltaNet = {
    hidden: config.hidden_size,
    keyHeads: config.linear_num_key_heads,
    keySize: config.linear_key_head_dim,
    valueHeads: config.linear_num_value_heads,
    valueSize: config.linear_value_head_dim,
    kernel: config.linear_conv_kernel_dim,
    activation: config.hidden_act,
    epsilon: config.rms_norm_eps,
  };
  return llamaLike(config, {
    queryKeyValueBias: config.attention_bias,
    outputBias: config.attention_bias,
    headNorm: true,
    norm: offsetRmsNorm,
    gated: true,
    rope: () => rope,
    mixer: (block) =>
      isLinear(block) ? (net, x, name) => gatedDeltaNet(net, x, `${name}.linear_attn`, deltaNet) : undefined,
  });
}

export const qwen35Text: Family = fields.transform(describe);

export const qwen35: Family = z
  .object({
    text_config: qwen35Text,
    vision_config: qwenVisionFields,
    image_token_id: count.default(248_056),
    vision_start_token_id: count.default(248_053),
    vision_end_token_id: count.default(248_054),
    tie_word_embeddings: z.boolean().default(false),
  })
  .transform((config) =>
    within(config, config.text_config, qwenVision(config, config.text_config.hidden, [])),
  );
