import { InputError } from "../errors.js";
import { findNonFinite } from "../formats/binary.js";
import type { Progress } from "../progress.js";
import type { Sequence } from "../runner/embedder.js";
import type { Session } from "../runner/session.js";
import { missingShards, type Store } from "../store/layout.js";
import { writeShard } from "../store/write.js";
import type { PlannedTrace } from "./plan.js";

/** A kill loses at most one shard's work. */
const SHARD_TOKENS = 4096;

/** One pass through the model, of the tokens up to the last that is wanted. Each row lists the tokens that it averages. */
export interface Run {
  sequence: Sequence;
  rows: number[][];
}

/** In the order of the trace's rows. */
export function runsOf({ tokens: { ids }, images, sites, pooled }: PlannedTrace): Run[] {
  return [
    { sequence: { ids, images }, rows: sites.map(({ token }) => [token]) },
    ...pooled.map(({ sequence, tokens }) => ({ sequence, rows: [tokens] })),
  ]
    .filter(({ rows }) => rows.length > 0)
    .map(({ sequence, rows }) => ({
      sequence: { ...sequence, ids: sequence.ids.slice(0, (rows.flat().at(-1) ?? 0) + 1) },
      rows,
    }));
}

function tokenCount(traces: readonly PlannedTrace[]): number {
  return traces.flatMap(runsOf).reduce((sum, { sequence }) => sum + sequence.ids.length, 0);
}

/** Whole traces, in order. */
export function divideIntoShards(traces: readonly PlannedTrace[]): PlannedTrace[][] {
  const shards: PlannedTrace[][] = [];
  let tokens = Infinity;
  for (const trace of traces) {
    const length = tokenCount([trace]);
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
  const total = tokenCount(missing.flatMap((shard) => shards[shard]));
  const advance = progress.task("Extracting", total, "tokens");

  for (const shard of missing) {
    const states = layers.map(() => new Float32Array(store.manifest.shards[shard] * hidden));
    let offset = 0;
    for (const planned of shards[shard]) {
      for (const { sequence, rows } of runsOf(planned)) {
        for (const [index, values] of (await session.run(sequence, rows)).entries()) {
          if (findNonFinite(values) >= 0) {
            throw new InputError(
              `Trace ${planned.trace.trace} has non-finite states at layer ${layers[index]} on ${device}, so the run ` +
                `has stopped. The weights may hold NaN${device === "cpu" ? "" : "; --device cpu will tell"}.`,
            );
          }
          states[index].set(values, offset);
        }
        offset += rows.length * hidden;
        advance(sequence.ids.length);
      }
    }
    await writeShard(store, shard, states, device);
  }
  return total;
}
