import { InputError } from "../errors.js";
import { findNonFinite } from "../formats/binary.js";
import type { Progress } from "../progress.js";
import type { Session } from "../runner/session.js";
import { missingShards, type Store } from "../store/layout.js";
import { writeShard } from "../store/write.js";
import type { PlannedTrace } from "./plan.js";

/** A kill loses at most one shard's work. */
const SHARD_TOKENS = 4096;

/** The tokens that must be computed: those up to the last site. */
export function neededIds({ ids, sites }: PlannedTrace): number[] {
  return ids.slice(0, sites[sites.length - 1].token + 1);
}

/** Whole traces, in order. */
export function divideIntoShards(traces: readonly PlannedTrace[]): PlannedTrace[][] {
  const shards: PlannedTrace[][] = [];
  let tokens = Infinity;
  for (const trace of traces) {
    const { length } = neededIds(trace);
    if (tokens + length > SHARD_TOKENS) {
      shards.push([]);
      tokens = 0;
    }
    shards[shards.length - 1].push(trace);
    tokens += length;
  }
  return shards;
}

/** Computes and writes the shards that the store lacks. Returns the number of tokens that this took. */
export async function fillStore(
  store: Store,
  shards: readonly PlannedTrace[][],
  { session, device }: { session: Session; device: string },
  progress: Progress,
): Promise<number> {
  const { layers, hidden } = store.manifest;
  const missing = missingShards(store);
  const total = missing
    .flatMap((shard) => shards[shard])
    .reduce((sum, trace) => sum + neededIds(trace).length, 0);
  const advance = progress.task("Extracting", total, "tokens");

  for (const shard of missing) {
    const states = layers.map(() => new Float32Array(store.manifest.shards[shard] * hidden));
    let offset = 0;
    for (const planned of shards[shard]) {
      const positions = planned.sites.map(({ token }) => token);
      for (const [index, values] of (await session.run(planned.ids, positions)).entries()) {
        if (findNonFinite(values) >= 0) {
          throw new InputError(
            `Trace ${planned.trace.trace} has non-finite states at layer ${layers[index]} on ${device}, so the run ` +
              `has stopped. The weights may hold NaN${device === "cpu" ? "" : "; --device cpu will tell"}.`,
          );
        }
        states[index].set(values, offset);
      }
      offset += positions.length * hidden;
      advance(neededIds(planned).length);
    }
    await writeShard(store, shard, states, device);
  }
  return total;
}
