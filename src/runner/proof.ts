import { InputError, messageOf } from "../errors.js";
import { findNonFinite } from "../formats/binary.js";
import type { Model } from "./model.js";
import { type Backend, CPU, openSession, type Taps } from "./session.js";

/** Half of the 1e-4 that is promised at every layer, since the proof runs only two blocks. */
export const TOLERANCE = 5e-5;

/** A backend's worst relative error against the CPU, or how it failed. */
export type Proof = (backend: Backend) => Promise<number | string>;

/**
 * GPU kernels have returned wrong numbers without an error, and only at some lengths. So a device runs the
 * checkpoint's own first and last blocks (which may differ in kind) on the shortest, median and longest sequence.
 */
export function proofFor(model: Model, sequences: readonly (readonly number[])[]): Proof {
  const { architecture } = model;
  const byLength = [...sequences].sort((a, b) => a.length - b.length);
  const trials = [...new Set([0, byLength.length >> 1, byLength.length - 1])].map((index) => byLength[index]);
  const taps: Taps = (net, embeddings) => {
    const first = architecture.block(net, embeddings, 0);
    const last = architecture.block(net, first, architecture.blocks - 1);
    return [first, last, architecture.finalNorm(net, last)];
  };

  async function statesOn(backend: Backend): Promise<Float32Array[]> {
    const session = await openSession(model, taps, backend);
    try {
      const states: Float32Array[] = [];
      for (const ids of trials) states.push(...(await session.run(ids, [...ids.keys()])));
      return states;
    } finally {
      await session.release();
    }
  }

  let reference: Float32Array[] | undefined;
  return async (backend) => {
    const expected = (reference ??= await statesOn(CPU));
    if (expected.some((states) => findNonFinite(states) >= 0)) {
      throw new InputError(
        `${model.weights.name} gives non-finite states on the CPU. Its weights may hold NaN.`,
      );
    }
    try {
      const actual = await statesOn(backend);
      return Math.max(
        ...actual.map((states, index) => worstRowError(states, expected[index], architecture.hidden)),
      );
    } catch (error) {
      return `failed (${messageOf(error).trim()})`;
    }
  };
}

/** max ‖a − e‖ / ‖e‖ over rows, or NaN. Row by row, since the first token's huge norm would hide all others. */
export function worstRowError(actual: Float32Array, expected: Float32Array, width: number): number {
  let worst = 0;
  for (let start = 0; start < expected.length; start += width) {
    let error = 0;
    let norm = 0;
    for (let i = start; i < start + width; i++) {
      error += (actual[i] - expected[i]) ** 2;
      norm += expected[i] ** 2;
    }
    worst = Math.max(worst, error === 0 ? 0 : Math.sqrt(error / norm));
  }
  return worst;
}
