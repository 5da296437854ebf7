import { z } from "zod";
import { causalAttention } from "../graph/attention.js";
import type { Value } from "../graph/builder.js";
import { gatedMlp, linear, type Norm, perHead, rmsNorm } from "../graph/layers.js";
import type { Network } from "../graph/network.js";
import { type Rope, rotate } from "../graph/rope.js";
import { activation, type Architecture, count, type Family, type Keep } from "./architecture.js";
import { readRope, ropeFields } from "./rope-config.js";

/** The fields that all Llama-like families have, with LlamaConfig's defaults. */
export const llamaFields = ropeFields.extend({
  // A config nested in a vision-language model's leaves out what has these values.
  vocab_size: count.default(32_000),
  hidden_size: count.default(4096),
  intermediate_size: count.default(11_008),
  num_hidden_layers: count.default(32),
  num_attention_heads: count.default(32),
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
  /** By default `rmsNorm`. */
  norm?: Norm;
  /** Of the attention scores. By default 1/√headSize. */
  scale?: number;
  /** The query's projection also gives, head by head, a gate on the attention's output. */
  gated?: boolean;
  /** Each branch's output is normed too, before it joins the residual. */
  sandwich?: boolean;
  window?: (block: number) => number | null;
  /** By default that of the config's rope fields. */
  rope?: (block: number) => Rope & { context: number };
  /** What takes attention's place in some blocks. `name` is the block's. */
  mixer?: (block: number) => ((net: Network, x: Value, name: string) => Value) | undefined;
}

export function llamaLike(
  config: Omit<z.output<typeof llamaFields>, "partial_rotary_factor">,
  variant: Variant,
): Architecture {
  const { queryKeyValueBias = false, outputBias = false, mlpBias = false, norm = rmsNorm } = variant;
  const { hidden_size: hidden, num_attention_heads: heads, rms_norm_eps: epsilon } = config;
  const keyHeads = config.num_key_value_heads ?? heads;
  const headSize = config.head_dim ?? Math.floor(hidden / heads);
  const { scale = headSize ** -0.5, rope = () => readRope(config, headSize) } = variant;

  function attention(net: Network, x: Value, name: string, index: number): Value {
    const project = (part: string, partHeads: number): Value =>
      linear(net, x, `${name}.${part}_proj`, [partHeads * headSize, hidden], queryKeyValueBias);
    const rotated = (y: Value, part: string, partHeads: number): Value => {
      const normed = variant.headNorm
        ? perHead(net, y, partHeads, (split) => norm(net, split, `${name}.${part}_norm`, headSize, epsilon))
        : y;
      return rotate(net, normed, partHeads, rope(index));
    };
    const packed = project("q", variant.gated ? 2 * heads : heads);
    const half = (start: number): Value =>
      perHead(net, packed, heads, (split) => net.slice(split, 3, start, start + headSize));
    const query = rotated(variant.gated ? half(0) : packed, "q", heads);
    const key = rotated(project("k", keyHeads), "k", keyHeads);
    const shape = { heads, keyHeads, headSize, scale, window: variant.window?.(index) ?? null };
    const mixed = causalAttention(net, query, key, project("v", keyHeads), shape);
    const gated = variant.gated ? net.op("Mul", [mixed, net.op("Sigmoid", [half(headSize)])]) : mixed;
    return linear(net, gated, `${name}.o_proj`, [hidden, heads * headSize], outputBias);
  }

  const mlp = {
    hidden,
    intermediate: config.intermediate_size,
    activation: config.hidden_act,
    bias: mlpBias,
  };

  function block(net: Network, x: Value, index: number, keep: Keep = (all) => all): Value {
    const name = `layers.${index}`;
    const normed = (y: Value, part: string): Value =>
      norm(net, y, `${name}.${part}_layernorm`, hidden, epsilon);
    const input = normed(x, "input");
    const mixed =
      variant.mixer?.(index)?.(net, input, name) ?? attention(net, input, `${name}.self_attn`, index);
    const h = keep(net.op("Add", [x, variant.sandwich ? normed(mixed, "post_attention") : mixed]));
    const fed = gatedMlp(
      net,
      normed(h, variant.sandwich ? "pre_feedforward" : "post_attention"),
      `${name}.mlp`,
      mlp,
    );
    return net.op("Add", [h, variant.sandwich ? normed(fed, "post_feedforward") : fed]);
  }

  return {
    config,
    hidden,
    blocks: config.num_hidden_layers,
    vocabulary: config.vocab_size,
    context: rope(0).context,
    embed: (weights, ids) => weights.rows("embed_tokens.weight", [config.vocab_size, hidden], ids),
    block,
    finalNorm: (net, x) => norm(net, x, "norm", hidden, epsilon),
    tiedHead: config.tie_word_embeddings ? "embed_tokens" : undefined,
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
