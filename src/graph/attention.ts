import type { Value } from "./builder.js";
import type { Network } from "./network.js";

export interface Attention {
  heads: number;
  keyHeads: number;
  headSize: number;
  scale: number;
  /** How many tokens a token sees, itself included; null for all before it. */
  window: number | null;
}

/** softmax(scale · Q Kᵀ + causal mask) V. All are [1, tokens, heads · headSize]; query heads share key heads. */
export function causalAttention(
  net: Network,
  query: Value,
  key: Value,
  value: Value,
  attention: Attention,
): Value {
  // The fused kernel takes no other head sizes.
  const fused = net.attention === "fused" && attention.headSize % 8 === 0;
  return (fused ? fusedAttention : plainAttention)(net, query, key, value, attention);
}

function fusedAttention(net: Network, query: Value, key: Value, value: Value, attention: Attention): Value {
  const { heads, keyHeads, scale, window } = attention;
  const last = net.fed("last_position", "int32", [1], (length) => ({
    data: Int32Array.of(length - 1),
    dims: [1],
  }));
  const total = net.fed("length", "int32", [], (length) => ({ data: Int32Array.of(length), dims: [] }));
  // The kernel takes its flash path only when its two cache outputs are declared.
  return net.opWithOutputs(3, "com.microsoft.GroupQueryAttention", [query, key, value, "", "", last, total], {
    num_heads: heads,
    kv_num_heads: keyHeads,
    scale: { float: scale },
    local_window_size: window ?? -1,
  })[0];
}

function plainAttention(net: Network, query: Value, key: Value, value: Value, attention: Attention): Value {
  const { heads, keyHeads, headSize, scale, window } = attention;
  const sharing = heads / keyHeads;
  const split = (x: Value, perKey: number, perm: number[]): Value =>
    net.op("Transpose", [net.reshape(x, [-1, keyHeads, perKey, headSize])], { perm });

  const queries = split(net.op("Mul", [query, net.scalar(scale)]), sharing, [1, 2, 0, 3]);
  // [keyHeads, sharing, tokens, tokens]
  const scores = net.op("MatMul", [queries, split(key, 1, [1, 2, 3, 0])]);
  const weights = net.op("Softmax", [net.op("Add", [scores, causalMask(net, window)])], { axis: -1 });
  const mixed = net.op("MatMul", [weights, split(value, 1, [1, 2, 0, 3])]);
  return net.reshape(net.op("Transpose", [mixed], { perm: [2, 0, 1, 3] }), [1, -1, heads * headSize]);
}

/** Finite, since shaders may assume that there are no infinities. */
const HIDDEN = -1e30;

function causalMask(net: Network, window: number | null): Value {
  return net.fed(`mask_${window ?? "full"}`, "float32", ["tokens", "tokens"], (length) => {
    const data = new Float32Array(length * length).fill(HIDDEN);
    for (let row = 0; row < length; row++) {
      const first = Math.max(0, row + 1 - (window ?? length));
      data.fill(0, row * length + first, row * length + row + 1);
    }
    return { data, dims: [length, length] };
  });
}
