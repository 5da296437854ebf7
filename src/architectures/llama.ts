import { z } from "zod";
import { causalAttention } from "../graph/attention.js";
import type { Value } from "../graph/builder.js";
import { gatedMlp, linear, rmsNorm } from "../graph/layers.js";
import type { Network } from "../graph/network.js";
import { rotate } from "../graph/rope.js";
import { activation, type Architecture, count, type Family, languageHead } from "./architecture.js";
import { readRope, ropeFields } from "./rope-config.js";

/** The fields that all Llama-like families have, with LlamaConfig's defaults. */
export const llamaFields = ropeFields.extend({
  vocab_size: count,
  hidden_size: count,
  intermediate_size: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  hidden_act: activation.default("silu"),
  max_position_embeddings: count.default(2048),
  rms_norm_eps: z.number().nonnegative().default(1e-6),
  tie_word_embeddings: z.boolean().default(false),
});

/** Where a family departs from the plain Llama block. */
export interface Variant {
  queryKeyValueBias?: boolean;
  outputBias?: boolean;
  mlpBias?: boolean;
  /** An RMSNorm on each query and key head, before the rotation. */
  headNorm?: boolean;
  window?: (block: number) => number | null;
}

export function llamaLike(config: z.output<typeof llamaFields>, variant: Variant): Architecture {
  const { queryKeyValueBias = false, outputBias = false, mlpBias = false, headNorm = false } = variant;
  const { hidden_size: hidden, num_attention_heads: heads, rms_norm_eps: epsilon } = config;
  const keyHeads = config.num_key_value_heads ?? heads;
  const headSize = config.head_dim ?? Math.floor(hidden / heads);
  const rope = readRope(config, headSize);

  function attention(net: Network, x: Value, name: string, window: number | null): Value {
    const project = (part: string, partHeads: number): Value =>
      linear(net, x, `${name}.${part}_proj`, [partHeads * headSize, hidden], queryKeyValueBias);
    const rotated = (part: string, partHeads: number): Value => {
      let y = project(part, partHeads);
      if (headNorm) {
        const perHead = net.reshape(y, [0, 0, partHeads, headSize]);
        y = net.reshape(rmsNorm(net, perHead, `${name}.${part}_norm`, headSize, epsilon), [
          0,
          0,
          partHeads * headSize,
        ]);
      }
      return rotate(net, y, partHeads, rope);
    };
    const shape = { heads, keyHeads, headSize, scale: headSize ** -0.5, window };
    const mixed = causalAttention(
      net,
      rotated("q", heads),
      rotated("k", keyHeads),
      project("v", keyHeads),
      shape,
    );
    return linear(net, mixed, `${name}.o_proj`, [hidden, heads * headSize], outputBias);
  }

  const mlp = {
    hidden,
    intermediate: config.intermediate_size,
    activation: config.hidden_act,
    bias: mlpBias,
  };

  function block(net: Network, x: Value, index: number): Value {
    const name = `layers.${index}`;
    const normed = rmsNorm(net, x, `${name}.input_layernorm`, hidden, epsilon);
    const h = net.op("Add", [
      x,
      attention(net, normed, `${name}.self_attn`, variant.window?.(index) ?? null),
    ]);
    const renormed = rmsNorm(net, h, `${name}.post_attention_layernorm`, hidden, epsilon);
    return net.op("Add", [h, gatedMlp(net, renormed, `${name}.mlp`, mlp)]);
  }

  return {
    config,
    hidden,
    blocks: config.num_hidden_layers,
    context: rope.context,
    embed: (weights, ids) => weights.rows("embed_tokens.weight", [config.vocab_size, hidden], ids),
    block,
    finalNorm: (net, x) => rmsNorm(net, x, "norm", hidden, epsilon),
    head: languageHead("embed_tokens", [config.vocab_size, hidden], config.tie_word_embeddings),
    blockTensors: /^layers\.(?!.*\.rotary_emb\.inv_freq$)/,
  };
}

export const llama: Family = llamaFields
  .extend({ attention_bias: z.boolean().default(false), mlp_bias: z.boolean().default(false) })
  .transform((config) =>
    llamaLike(config, {
      queryKeyValueBias: config.attention_bias,
      outputBias: config.attention_bias,
      mlpBias: config.mlp_bias,
    }),
  );
