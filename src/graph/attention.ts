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

/** softmax(scale · Q Kᵀ + causal mask) V. All are [rows, tokens, heads · headSize]; query heads share key heads. */
export function causalAttention(
  net: Network,
  query: Value,
  key: Value,
  value: Value,
  attention: Attention,
): Value {
  // The fused kernel takes no other head sizes.
  const fused = net.backend.attention === "fused" && attention.headSize % 8 === 0;
  return (fused ? fusedAttention : plainAttention)(net, query, key, value, attention);
}

/** softmax(Q Kᵀ / √headSize) V, in which every token sees every other. */
export function fullAttention(
  net: Network,
  [query, key, value]: Value[],
  heads: number,
  headSize: number,
): Value {
  if (net.backend.attention === "fused") {
    return net.op("com.microsoft.MultiHeadAttention", [query, key, value], { num_heads: heads });
  }
  const byHead = (x: Value, perm: number[]): Value =>
    net.op("Transpose", [net.reshape(x, [0, 0, heads, headSize])], { perm });
  const scaled = net.op("Mul", [query, net.scalar(headSize ** -0.5)]);
  const scores = net.op("MatMul", [byHead(scaled, [0, 2, 1, 3]), byHead(key, [0, 2, 3, 1])]);
  const mixed = net.op("MatMul", [net.op("Softmax", [scores], { axis: -1 }), byHead(value, [0, 2, 1, 3])]);
  return net.reshape(net.op("Transpose", [mixed], { perm: [0, 2, 1, 3] }), [0, 0, heads * headSize]);
}

function fusedAttention(net: Network, query: Value, key: Value, value: Value, attention: Attention): Value {
  const { heads, keyHeads, scale, window } = attention;
  const last = net.fed("last_position", "int32", [1], ({ length }) => ({
    data: Int32Array.of(length - 1),
    dims: [1],
  }));
  const total = net.fed("length", "int32", [], ({ length }) => ({ data: Int32Array.of(length), dims: [] }));
  const { half } = net.backend;
  const parts = [query, key, value].map((part) => (half ? net.cast(part, "float16") : part));
  // The kernel takes its flash path only when its two cache outputs are declared.
  const [mixed] = net.opWithOutputs(3, "com.microsoft.GroupQueryAttention", [...parts, "", "", last, total], {
    num_heads: heads,
    kv_num_heads: keyHeads,
    scale: { float: scale },
    local_window_size: window ?? -1,
  });
  return half ? net.cast(mixed, "float32") : mixed;
}

/**
 * With a cache, the earlier keys and values are only read, and the new ones are attended to beside them. The fused
 * kernel would instead return the whole cache, which the Node binding copies at every step.
 */
function plainAttention(net: Network, query: Value, key: Value, value: Value, attention: Attention): Value {
  const { heads, keyHeads, headSize, scale, window } = attention;
  const sharing = heads / keyHeads;
  /** [rows, keyHeads, tokens · perKey, headSize]: the queries that share a key head are rows of one product. */
  const byKeyHead = (x: Value, perKey: number): Value => {
    const grouped = net.op("Transpose", [net.reshape(x, [0, 0, keyHeads, perKey * headSize])], {
      perm: [0, 2, 1, 3],
    });
    return net.reshape(grouped, [0, 0, -1, headSize]);
  };
  const queries = byKeyHead(net.op("Mul", [query, net.scalar(scale)]), sharing);
  const [keys, values] = [byKeyHead(key, 1), byKeyHead(value, 1)];
  const scoresAgainst = (others: Value): Value =>
    net.op("MatMul", [queries, net.op("Transpose", [others], { perm: [0, 1, 3, 2] })]);
  const weigh = (scores: Value): Value =>
    net.op("Softmax", [net.op("Add", [scores, causalMask(net, window, sharing)])], { axis: -1 });

  let mixed: Value;
  if (net.backend.attention === "cached") {
    const [pastKeys, pastValues] = [keys, values].map((fresh) => net.cached(fresh, keyHeads, headSize));
    const weights = weigh(net.op("Concat", [scoresAgainst(pastKeys), scoresAgainst(keys)], { axis: -1 }));
    const widths = net.fed("widths", "int64", [2], ({ capacity, length }) => ({
      data: BigInt64Array.of(BigInt(capacity), BigInt(length)),
      dims: [2],
    }));
    const [onPast, onFresh] = net.opWithOutputs(2, "Split", [weights, widths], { axis: -1 });
    mixed = net.op("Add", [net.op("MatMul", [onPast, pastValues]), net.op("MatMul", [onFresh, values])]);
  } else {
    mixed = net.op("MatMul", [weigh(scoresAgainst(keys)), values]);
  }
  const byToken = net.op("Transpose", [net.reshape(mixed, [0, 0, -1, sharing * headSize])], {
    perm: [0, 2, 1, 3],
  });
  return net.reshape(byToken, [0, 0, heads * headSize]);
}

/** Finite, since shaders may assume that there are no infinities. */
const HIDDEN = -1e30;

/** [rows, 1, tokens · sharing, capacity + tokens]: 0 where a query may look, first in the cache and then in the pass. */
function causalMask(net: Network, window: number | null, sharing: number): Value {
  return net.fed(
    `mask_${window ?? "full"}`,
    "float32",
    ["rows", 1, "queries", "keys"],
    ({ starts, length, capacity }) => {
      const width = capacity + length;
      const data = new Float32Array(starts.length * length * sharing * width).fill(HIDDEN);
      let line = 0;
      for (const start of starts) {
        for (let token = 0; token < length; token++) {
          const first = Math.max(0, start + token + 1 - (window ?? Infinity));
          for (let copy = 0; copy < sharing; copy++, line += width) {
            data.fill(0, line + first, line + start);
            data.fill(0, line + capacity + Math.max(0, first - start), line + capacity + token + 1);
          }
        }
      }
      return { data, dims: [starts.length, 1, length * sharing, width] };
    },
  );
}
