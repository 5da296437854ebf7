import { InputError } from "../errors.js";
import { findNonFinite } from "../formats/binary.js";
import type { Progress } from "../progress.js";
import type { Run, Session } from "../runner/session.js";
import type { Store } from "../store/layout.js";
import { writeShard } from "../store/write.js";
import type { PlannedTrace } from "./plan.js";

/** A kill loses at most one shard's work. */
const SHARD_TOKENS = 4096;

/** In the order of the trace's rows. Attention is causal, so the tokens after the last wanted one are left out. */
export function runsOf({ ids, images, sites, pooled }: PlannedTrace): Run[] {
  return [
    { sequence: { ids, images }, rows: sites.map(({ token }) => [token]) },
    ...pooled.map(({ sequence, tokens }) => ({ sequence, rows: [tokens] })),
  ]
    .filter(({ rows }) => rows.length > 0)
    .map(({ sequence, rows }) => ({
      sequence: { ...sequence, ids: sequence.ids.subarray(0, (rows.at(-1)?.at(-1) ?? 0) + 1) },
      rows,
    }));
}

export function tokenCount(traces: readonly PlannedTrace[]): number {
  return traces.flatMap(runsOf).reduce((sum, { sequence }) => sum + sequence.ids.length, 0);
}

/** Cuts a list, in order, into parts that weigh at most 1, or else hold one item. */
export function divide<Item>(items: readonly Item[], weigh: (item: Item) => number): Item[][] {
  const parts: Item[][] = [];
  let load = Infinity;
  for (const item of items) {
    const weight = weigh(item);
    if (load + weight > 1) {
      parts.push([]);
      load = 0;
    }
    parts[parts.length - 1].push(item);
    load += weight;
  }
  return parts;
}

export function divideIntoShards(traces: readonly PlannedTrace[]): PlannedTrace[][] {
  return divide(traces, (trace) => tokenCount([trace]) / SHARD_TOKENS);
}

/** Computes and writes some of a store's shards, a batch at a time. Returns the number of tokens that this took. */
export async function fillStore(
  store: Store,
  shards: readonly PlannedTrace[][],
  { session, device, batches }: { session: Session; device: string; batches: readonly number[][] },
  progress: Progress,
): Promise<number> {
  const { layers, hidden } = store.manifest;
  const total = tokenCount(batches.flat().flatMap((shard) => shards[shard]));
  const advance = progress.task("Extracting", total, "tokens");

  for (const batch of batches) {
    const results = await session.run(
      batch.flatMap((shard) => shards[shard].flatMap(runsOf)),
      advance,
    );
    for (const shard of batch) {
      const states = layers.map(() => new Float32Array(store.manifest.shards[shard] * hidden));
      let offset = 0;
      for (const planned of shards[shard]) {
        for (const taps of results.splice(0, runsOf(planned).length)) {
          const faulty = taps.findIndex((values) => findNonFinite(values) >= 0);
          if (faulty >= 0) {
            throw new InputError(
              `Trace ${planned.trace.trace} has non-finite states at layer ${layers[faulty]} on ${device}, so the run ` +
                `has stopped. The weights may hold NaN${device === "cpu" ? "" : "; --device cpu will tell"}.`,
            );
          }
          for (const [index, values] of taps.entries()) states[index].set(values, offset);
          offset += taps[0].length;
        }
      }
      await writeShard(store, shard, states, device);
    }
  }
  return total;
}
