import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { Weights } from "../checkpoint/weights.js";
import { causalAttention } from "../graph/attention.js";
import type { Value } from "../graph/builder.js";
import { activate, layerNorm, timesWeight } from "../graph/layers.js";
import type { Network, Place } from "../graph/network.js";
import { activation, type Architecture, count, type Family, type Keep } from "./architecture.js";

const fields = z.object({
  vocab_size: count,
  n_positions: count.default(1024),
  n_embd: count,
  n_layer: count,
  n_head: count,
  n_inner: count.nullish(),
  activation_function: activation.default("gelu_new"),
  layer_norm_epsilon: z.number().nonnegative().default(1e-5),
  scale_attn_weights: z.boolean().default(true),
  scale_attn_by_inverse_layer_idx: z.boolean().default(false),
  tie_word_embeddings: z.boolean().default(true),
  add_cross_attention: z.literal(false, NOT_IMPLEMENTED).optional(),
});

/** GPT-2's linear layer, whose weight is stored as [inputs, outputs]. */
function conv1d(net: Network, x: Value, name: string, inputs: number, outputs: number): Value {
  const product = timesWeight(
    net,
    x,
    net.op("Transpose", [net.weight(`${name}.weight`, [inputs, outputs], true)]),
  );
  return net.op("Add", [product, net.weight(`${name}.bias`, [outputs])]);
}

function describe(config: z.output<typeof fields>): Architecture {
  const { n_embd: hidden, n_head: heads, layer_norm_epsilon: epsilon } = config;
  const headSize = hidden / heads;
  const inner = config.n_inner ?? 4 * hidden;

  function attention(net: Network, x: Value, index: number): Value {
    const packed = conv1d(net, x, `h.${index}.attn.c_attn`, hidden, 3 * hidden);
    const [query, key, value] = net.split(packed, [hidden, hidden, hidden]);
    const scale =
      (config.scale_attn_weights ? headSize ** -0.5 : 1) /
      (config.scale_attn_by_inverse_layer_idx ? index + 1 : 1);
    const mixed = causalAttention(net, query, key, value, {
      heads,
      keyHeads: heads,
      headSize,
      scale,
      window: null,
    });
    return conv1d(net, mixed, `h.${index}.attn.c_proj`, hidden, hidden);
  }

  function mlp(net: Network, x: Value, index: number): Value {
    const wide = conv1d(net, x, `h.${index}.mlp.c_fc`, hidden, inner);
    return conv1d(
      net,
      activate(net, wide, config.activation_function),
      `h.${index}.mlp.c_proj`,
      inner,
      hidden,
    );
  }

  function block(net: Network, x: Value, index: number, keep: Keep = (all) => all): Value {
    const h = keep(
      net.op("Add", [x, attention(net, layerNorm(net, x, `h.${index}.ln_1`, hidden, epsilon), index)]),
    );
    return net.op("Add", [h, mlp(net, layerNorm(net, h, `h.${index}.ln_2`, hidden, epsilon), index)]);
  }

  function embed(weights: Weights, ids: readonly number[], places: readonly Place[]): Float32Array {
    const positions = weights.rows(
      "wpe.weight",
      [config.n_positions, hidden],
      places.map(([time]) => time),
    );
    return weights
      .rows("wte.weight", [config.vocab_size, hidden], ids)
      .map((value, i) => value + positions[i]);
  }

  return {
    config,
    hidden,
    blocks: config.n_layer,
    vocabulary: config.vocab_size,
    context: config.n_positions,
    embed,
    block,
    finalNorm: (net, x) => layerNorm(net, x, "ln_f", hidden, epsilon),
    tiedHead: config.tie_word_embeddings ? "wte" : undefined,
    // Older checkpoints also store the causal mask.
    blockTensors: /^h\.(?!\d+\.attn\.(masked_)?bias$)/,
  };
}

export const gpt2: Family = fields.transform(describe);
