import { availableParallelism } from "node:os";
import { repeatable } from "../formats/lists.js";
import { usableMemory } from "../memory.js";
import { byteSize, type Progress } from "../progress.js";
import { chooseBackend } from "../runner/devices.js";
import { extractionProof } from "../runner/proof.js";
import { deviceMemory, weightBytes, weightsFit } from "../runner/room.js";
import { layerTaps, openSession } from "../runner/session.js";
import { fillShards } from "./fill.js";
import type { Layout } from "./lay-out.js";
import type { ExtractSettings } from "./options.js";
import { divide, type Shard } from "./shards.js";

/** Enough to make loading a block small beside running it, on each core. A kill loses at most one batch. */
const BATCH_TOKENS = 16_384;

/** The share of the host's memory that a batch's residual streams and kept states may take. */
const BATCH_SHARE = 1 / 12;

/** Chooses a device, and how much of the model to hold at once. Returns the function that computes the `wanted` shards, and counts their tokens. */
export async function prepareToCompute(
  { model, store, shards, sizes }: Layout,
  wanted: readonly number[],
  settings: ExtractSettings,
  progress: Progress,
): Promise<() => Promise<number>> {
  const { layers, hidden } = store.manifest;
  const fast = settings.precision === "fast";
  const sequences = repeatable(function* () {
    for (const { runs } of shards) for (const { sequence } of runs) yield sequence;
  });
  const backend = await chooseBackend(settings.device, extractionProof(model, sequences, fast), progress);
  if (fast && !backend.half)
    progress.note("Here fast is float32, as exact is: nothing faster is accurate enough.");

  const taps = layerTaps(model, layers, settings.finalNorm);
  const needed = weightBytes(model, taps.blocks, sizes.hasImages);
  const memory = settings.memory === undefined ? await deviceMemory(backend.device) : settings.memory * 1e9;
  const streamed = !weightsFit(needed, backend, memory);
  if (streamed) {
    progress.note(
      `The weights take ${byteSize(needed)} in float32, too much to hold here, so they run a block at a time.`,
    );
  }
  const mostTokens = backend.device === "cpu" ? BATCH_TOKENS * availableParallelism() : Infinity;
  function weigh({ tokens, rows }: Shard): number {
    if (!streamed) return 1;
    const bytes = 4 * hidden * (tokens + rows * layers.length);
    return Math.max(tokens / mostTokens, bytes / (BATCH_SHARE * usableMemory()));
  }

  return async () => {
    const session = await openSession(model, taps, backend, streamed);
    try {
      const device = backend.half ? `${backend.device} (float16)` : backend.device;
      const total = wanted.reduce((sum, shard) => sum + sizes.tokens[shard], 0);
      const advance = progress.task("Extracting", total, "tokens");
      for (const batch of divide(among(shards, new Set(wanted)), weigh))
        await fillShards(store, batch, { session, device }, advance);
      return total;
    } finally {
      await session.release();
    }
  };
}

function* among(shards: Iterable<Shard>, wanted: ReadonlySet<number>): Iterable<Shard> {
  for (const shard of shards) if (wanted.has(shard.index)) yield shard;
}
