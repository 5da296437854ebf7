import type { Value } from "./builder.js";
import type { Feed, Network } from "./network.js";

export interface Rope {
  /** Tells a model's ropes apart, where it has several. */
  name?: string;
  /** Radians per position, one for each pair of a head's first dimensions. The rest are not rotated. */
  frequencies: Float32Array;
  /** Multiplies the cosines and sines. */
  amplitude: number;
  /** For each pair, which part of a token's place turns it. By default the time. */
  axes?: readonly number[];
}

/** θ^(−2i/width), rounded at each step as PyTorch's float32 is, because position multiplies the difference. */
export function ropeFrequencies(theta: number, width: number): Float32Array {
  return Float32Array.from(
    { length: width / 2 },
    (_, pair) => 1 / Math.fround(theta ** Math.fround((2 * pair) / width)),
  );
}

/** Rotates the two halves of each head of x, [rows, tokens, heads · headSize], by the token's place. */
export function rotate(net: Network, x: Value, heads: number, rope: Rope): Value {
  const {
    name = "",
    frequencies: { length: pairs },
  } = rope;
  // Each token of the pass has a line of its own in the tables.
  const lines = net.fed("lines", "int64", ["rows", "tokens"], ({ starts, length }) => ({
    data: BigInt64Array.from({ length: starts.length * length }, (_, line) => BigInt(line)),
    dims: [starts.length, length],
  }));
  // Computed on the host: WebGPU promises no accuracy for the sine of a large angle.
  const cos = net.fed(`cos${name}`, "float32", ["lines", pairs], table(rope, Math.cos));
  const sin = net.fed(`sin${name}`, "float32", ["lines", pairs], table(rope, Math.sin));
  return net.op("com.microsoft.RotaryEmbedding", [x, lines, cos, sin], {
    num_heads: heads,
    rotary_embedding_dim: 2 * pairs,
  });
}

function table({ frequencies, amplitude, axes }: Rope, wave: (angle: number) => number): Feed {
  const pairs = frequencies.length;
  return ({ places }) => {
    const data = new Float32Array(places.length * pairs);
    for (const [line, place] of places.entries()) {
      for (let pair = 0; pair < pairs; pair++) {
        // transformers rounds the angle to float32, and at a few thousand tokens that shows.
        data[line * pairs + pair] =
          amplitude * wave(Math.fround(place[axes?.[pair] ?? 0] * frequencies[pair]));
      }
    }
    return { data, dims: [places.length, pairs] };
  };
}
