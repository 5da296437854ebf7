import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { Value } from "../graph/builder.js";
import type { Network } from "../graph/network.js";
import { type Architecture, count, type Family, type Keep, within } from "./architecture.js";
import { llamaFields, llamaLike } from "./llama.js";
import { qwenVision, qwenVisionFields } from "./qwen-vision.js";
import { multimodalRopeFields, readMultimodalRope } from "./rope-config.js";

const textFields = llamaFields.extend({
  ...multimodalRopeFields.shape,
  partial_rotary_factor: llamaFields.shape.partial_rotary_factor,
  vocab_size: count.default(151_936),
  intermediate_size: count.default(22_016),
  num_key_value_heads: count.nullable().default(32),
  head_dim: count.default(128),
  max_position_embeddings: count.default(128_000),
  rope_theta: z.number().positive().default(500_000),
  attention_bias: z.boolean().default(false),
});

const fields = z
  .object({
    text_config: textFields,
    vision_config: qwenVisionFields.extend({
      deepstack_visual_indexes: z.array(z.int().nonnegative()).default([8, 16, 24]),
    }),
    image_token_id: count.default(151_655),
    vision_start_token_id: count.default(151_652),
    vision_end_token_id: count.default(151_653),
    tie_word_embeddings: z.boolean().default(false),
  })
  .refine(
    ({ text_config: text, vision_config: { depth, deepstack_visual_indexes: taps } }) =>
      taps.length < text.num_hidden_layers && taps.every((tap) => tap < depth),
    `deepstack_visual_indexes reach beyond the blocks, and ${NOT_IMPLEMENTED}`,
  );

function describe(config: z.output<typeof fields>): Architecture {
  const { attention_bias: bias, head_dim: headSize, hidden_size: hidden } = config.text_config;
  const rope = readMultimodalRope(config.text_config, headSize, { sections: [24, 20, 20], rotated: 1 });
  const text = llamaLike(config.text_config, {
    queryKeyValueBias: bias,
    outputBias: bias,
    headNorm: true,
    rope: () => rope,
  });
  const deepStack = config.vision_config.deepstack_visual_indexes;

  /** DeepStack adds after a block. Doing so as the next one begins leaves it out of the layer, as transformers does. */
  function block(net: Network, x: Value, index: number, keep?: Keep): Value {
    if (index < 1 || index > deepStack.length) return text.block(net, x, index, keep);
    const addition = net.fed(`addition_${index}`, "float32", [1, "image_tokens", hidden], ({ additions }) => {
      const data = additions.at(index - 1) ?? new Float32Array(hidden);
      return { data, dims: [1, data.length / hidden, hidden] };
    });
    return text.block(net, net.op("Add", [x, addition]), index, keep);
  }
  return within(config, { ...text, block }, qwenVision(config, hidden, deepStack));
}

export const qwen3Vl: Family = fields.transform(describe);
