import { InputError, messageOf } from "../errors.js";
import { findNonFinite } from "../formats/binary.js";
import type { AttentionKind, Backend, Device } from "../graph/network.js";
import { Decoder } from "./decoder.js";
import type { Sequence } from "./embedder.js";
import type { Model } from "./model.js";
import { openSession } from "./session.js";

/**
 * Half of what is allowed at any layer, since a proof runs only two blocks: 1e-4 in float32, and in float16 the 1e-2
 * by which transformers' bfloat16 is off on average.
 */
export function toleranceOf({ half }: Backend): number {
  return half ? 5e-3 : 5e-5;
}

/**
 * GPU kernels have returned wrong numbers without an error, and only at some lengths. So a device runs the
 * checkpoint's own first and last blocks (which may differ in kind) on the shortest, median and longest sequence,
 * and its whole vision tower on their images.
 */
export interface Proof {
  /** The ways to try on a device, fastest first. */
  backends(device: Device): Backend[];
  /** A backend's worst relative error against the CPU, or how it failed. */
  attempt(backend: Backend): Promise<number | string>;
}

/** They are gone through more than once, and not held. */
type Sequences = Iterable<Sequence>;

/** Where `fast`, a GPU tries float16 first. */
export function extractionProof(model: Model, sequences: Sequences, fast = false): Proof {
  const { blocks, hidden } = model.architecture;
  const taps = { blocks: [0, blocks - 1], depths: [1, 2], normed: true };
  function backends(device: Device): Backend[] {
    const kinds: AttentionKind[] = ["fused", "plain"];
    // CUDA's fused kernel takes only 16-bit types, so in float32 it would fall back to the CPU.
    const exact = kinds.slice(device === "cuda" ? 1 : 0).map((attention) => ({ device, attention }));
    return fast && device !== "cpu"
      ? [...kinds.map((attention) => ({ device, attention, half: true })), ...exact]
      : exact;
  }
  return againstCpu(model, backends, async (backend) => {
    const session = await openSession(model, taps, backend);
    try {
      const runs = trials(sequences).map((sequence) => ({
        sequence,
        rows: Array.from(sequence.ids, (_, token) => [token]),
      }));
      return { width: hidden, arrays: (await session.run(runs)).flat() };
    } finally {
      await session.release();
    }
  });
}

/** On the logits after each prompt, and after two steps of the batch. */
export function decodingProof(model: Model, prompts: Sequences): Proof {
  return againstCpu(
    model,
    (device) => [{ device, attention: "cached" }],
    async ({ device }) => {
      const decoder = await Decoder.open(model, device, [0, model.architecture.blocks - 1]);
      try {
        const chosen = trials(prompts).map(({ ids, images }) => ({
          ids: ids.slice(0, model.architecture.context - 2),
          images,
        }));
        const logits: Float32Array[] = [];
        for (const trial of chosen) logits.push(await decoder.admit(trial, chosen.length));
        for (let step = 0; step < 2; step++)
          logits.push(...(await decoder.step(chosen.map(({ ids }) => ids[0]))));
        return { width: logits[0].length, arrays: logits };
      } finally {
        await decoder.release();
      }
    },
  );
}

function trials(sequences: Sequences): Sequence[] {
  const byLength = Array.from(sequences, ({ ids, images }, place) => ({
    place,
    length: ids.length,
    hasImages: images.length > 0,
  })).sort((a, b) => a.length - b.length);
  const withImages = byLength.findLastIndex(({ hasImages }) => hasImages);
  const places = [...new Set([0, byLength.length >> 1, byLength.length - 1, Math.max(withImages, 0)])].map(
    (index) => byLength[index].place,
  );
  const chosen: Sequence[] = [];
  let place = 0;
  for (const sequence of sequences) {
    const turn = places.indexOf(place++);
    if (turn >= 0) chosen[turn] = sequence;
  }
  return chosen;
}

function againstCpu(
  model: Model,
  backends: Proof["backends"],
  compute: (backend: Backend) => Promise<{ width: number; arrays: Float32Array[] }>,
): Proof {
  let reference: Float32Array[] | undefined;
  async function attempt(backend: Backend): Promise<number | string> {
    const expected = (reference ??= (await compute(backends("cpu")[0])).arrays);
    if (expected.some((array) => findNonFinite(array) >= 0)) {
      throw new InputError(
        `${model.weights.name} gives non-finite states on the CPU. Its weights may hold NaN.`,
      );
    }
    try {
      const { width, arrays } = await compute(backend);
      return Math.max(...arrays.map((array, index) => worstRowError(array, expected[index], width)));
    } catch (error) {
      return `failed (${messageOf(error).trim()})`;
    }
  }
  return { backends, attempt };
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
