import type { Value } from "./builder.js";
import { type Feed, type Network, positionsOf } from "./network.js";

export interface Rope {
  /** Radians per position, one for each pair of a head's dimensions. */
  frequencies: Float32Array;
  /** Multiplies the cosines and sines. */
  amplitude: number;
}

/** Rotates the two halves of each head of x, [rows, tokens, heads · headSize], by the token's position. */
export function rotate(net: Network, x: Value, heads: number, rope: Rope): Value {
  const pairs = rope.frequencies.length;
  // Each token of the pass has a line of its own in the tables.
  const lines = net.fed("lines", "int64", ["rows", "tokens"], ({ starts, length }) => ({
    data: BigInt64Array.from({ length: starts.length * length }, (_, line) => BigInt(line)),
    dims: [starts.length, length],
  }));
  // Computed on the host: WebGPU promises no accuracy for the sine of a large angle.
  const cos = net.fed("cos", "float32", ["lines", pairs], table(rope, Math.cos));
  const sin = net.fed("sin", "float32", ["lines", pairs], table(rope, Math.sin));
  return net.op("com.microsoft.RotaryEmbedding", [x, lines, cos, sin], {
    num_heads: heads,
    rotary_embedding_dim: 2 * pairs,
  });
}

function table({ frequencies, amplitude }: Rope, wave: (angle: number) => number): Feed {
  const pairs = frequencies.length;
  return (pass) => {
    const positions = positionsOf(pass);
    const data = new Float32Array(positions.length * pairs);
    for (const [line, position] of positions.entries()) {
      for (let pair = 0; pair < pairs; pair++) {
        // transformers rounds the angle to float32, and at a few thousand tokens that shows.
        data[line * pairs + pair] = amplitude * wave(Math.fround(position * frequencies[pair]));
      }
    }
    return { data, dims: [positions.length, pairs] };
  };
}
