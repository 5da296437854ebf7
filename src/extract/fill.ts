import { InputError } from "../errors.js";
import { findNonFinite } from "../formats/binary.js";
import type { Session } from "../runner/session.js";
import type { Store } from "../store/layout.js";
import { writeShard } from "../store/write.js";
import type { Shard } from "./shards.js";

/** Computes some of a store's shards together, and writes them. `advance` counts tokens. */
export async function fillShards(
  store: Store,
  batch: readonly Shard[],
  { session, device }: { session: Session; device: string },
  advance: (tokens: number) => void,
): Promise<void> {
  const { layers, hidden } = store.manifest;
  const results = await session.run(
    batch.flatMap(({ runs }) => runs),
    advance,
  );
  for (const { index: shard, runs, rows } of batch) {
    const states = layers.map(() => new Float32Array(rows * hidden));
    let offset = 0;
    for (const [run, taps] of results.splice(0, runs.length).entries()) {
      const faulty = taps.findIndex((values) => findNonFinite(values) >= 0);
      if (faulty >= 0) {
        throw new InputError(
          `Trace ${runs[run].trace} has non-finite states at layer ${layers[faulty]} on ${device}, so the run ` +
            `has stopped. The weights may hold NaN${device === "cpu" ? "" : "; --device cpu will tell"}.`,
        );
      }
      for (const [index, values] of taps.entries()) states[index].set(values, offset);
      offset += taps[0].length;
    }
    await writeShard(store, shard, states, device);
  }
}
