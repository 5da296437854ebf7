import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import { offsetRmsNorm } from "../graph/layers.js";
import { activation, type Architecture, count, type Family, within } from "./architecture.js";
import { llamaFields, llamaLike } from "./llama.js";
import { readRope, ropeParameters } from "./rope-config.js";

const fields = llamaFields.omit({ hidden_act: true }).extend({
  vocab_size: count.default(262_208),
  hidden_size: count.default(2304),
  intermediate_size: count.default(9216),
  num_hidden_layers: count.default(26),
  num_attention_heads: count.default(8),
  num_key_value_heads: count.default(4),
  head_dim: count.default(256),
  hidden_activation: activation.default("gelu_pytorch_tanh"),
  max_position_embeddings: count.default(131_072),
  tie_word_embeddings: z.boolean().default(true),
  attention_bias: z.boolean().default(false),
  query_pre_attn_scalar: z.number().positive().default(256),
  sliding_window: count.default(4096),
  sliding_window_pattern: count.default(6),
  layer_types: z.array(z.enum(["full_attention", "sliding_attention"], NOT_IMPLEMENTED)).nullish(),
  rope_theta: z.number().positive().default(1_000_000),
  rope_local_base_freq: z.number().positive().default(10_000),
  rope_parameters: z
    .strictObject({ full_attention: ropeParameters.nullish(), sliding_attention: ropeParameters.nullish() })
    .nullish(),
  attn_logit_softcapping: z.null(NOT_IMPLEMENTED).optional(),
  final_logit_softcapping: z.null(NOT_IMPLEMENTED).optional(),
  use_bidirectional_attention: z.literal(false, NOT_IMPLEMENTED).nullish(),
});

function describe(config: z.output<typeof fields>): Architecture {
  const isLocal = (block: number): boolean =>
    config.layer_types
      ? config.layer_types[block] === "sliding_attention"
      : (block + 1) % config.sliding_window_pattern !== 0;
  const { full_attention: full, sliding_attention: sliding } = config.rope_parameters ?? {};
  const base = { ...config, rope_scaling: null };
  const global = readRope({ ...base, rope_parameters: { ...full, ...config.rope_scaling } }, config.head_dim);
  const local = readRope(
    { ...base, rope_theta: config.rope_local_base_freq, rope_parameters: sliding },
    config.head_dim,
  );

  const text = llamaLike(
    { ...base, rope_parameters: null, hidden_act: config.hidden_activation },
    {
      queryKeyValueBias: config.attention_bias,
      outputBias: config.attention_bias,
      headNorm: true,
      norm: offsetRmsNorm,
      sandwich: true,
      scale: config.query_pre_attn_scalar ** -0.5,
      window: (block) => (isLocal(block) ? config.sliding_window : null),
      rope: (block) => (isLocal(block) ? { ...local, name: "_local" } : global),
    },
  );
  const scale = Math.fround(Math.sqrt(config.hidden_size));
  return {
    ...text,
    config,
    embed: (weights, ids, places) => text.embed(weights, ids, places).map((value) => value * scale),
  };
}

export const gemma3Text: Family = fields.transform(describe);

/** The larger Gemma 3 models, without their vision tower. */
export const gemma3: Family = z
  .object({ text_config: gemma3Text, tie_word_embeddings: z.boolean().default(true) })
  .transform((config) => within(config, config.text_config));
