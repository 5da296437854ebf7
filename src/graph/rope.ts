import type { Value } from "./builder.js";
import type { Feed, Network } from "./network.js";

export interface Rope {
  /** Radians per position, one for each pair of a head's dimensions. */
  frequencies: Float32Array;
  /** Multiplies the cosines and sines. */
  amplitude: number;
}

/** Rotates the two halves of each head of x, [1, tokens, heads · headSize], by the token's position. */
export function rotate(net: Network, x: Value, heads: number, rope: Rope): Value {
  const pairs = rope.frequencies.length;
  const positions = net.fed("positions", "int64", [1, "tokens"], (length) => ({
    data: BigInt64Array.from({ length }, (_, position) => BigInt(position)),
    dims: [1, length],
  }));
  // Computed on the host: WebGPU promises no accuracy for the sine of a large angle.
  const cos = net.fed("cos", "float32", ["tokens", pairs], table(rope, Math.cos));
  const sin = net.fed("sin", "float32", ["tokens", pairs], table(rope, Math.sin));
  return net.op("com.microsoft.RotaryEmbedding", [x, positions, cos, sin], {
    num_heads: heads,
    rotary_embedding_dim: 2 * pairs,
  });
}

function table({ frequencies, amplitude }: Rope, wave: (angle: number) => number): Feed {
  const pairs = frequencies.length;
  return (length) => {
    const data = new Float32Array(length * pairs);
    for (let position = 0; position < length; position++) {
      for (let pair = 0; pair < pairs; pair++) {
        // transformers rounds the angle to float32, and at a few thousand tokens that shows.
        data[position * pairs + pair] = amplitude * wave(Math.fround(position * frequencies[pair]));
      }
    }
    return { data, dims: [length, pairs] };
  };
}
