import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError, messageOf } from "../errors.js";
import { readInto } from "../formats/binary.js";
import { openSafetensors, type SafetensorsFile, type StoredTensor } from "../formats/safetensors.js";
import {
  MANIFEST_FILE,
  missingShards,
  ROWS_FILE,
  shardPath,
  type Store,
  tensorName,
  TRACES_FILE,
} from "./layout.js";
import { readManifest, rowCount } from "./manifest.js";
import { readTable, type Row, type StoredTrace, withLabels } from "./tables.js";
import { checksumOf, shardStamp } from "./write.js";

/** A finished store, with its tables. */
export interface OpenStore extends Store {
  /** The checkpoint's name in tables. */
  name: string;
  /** With their traces' labels. */
  rows: Row[];
  traces: StoredTrace[];
  /** The devices that computed its shards. */
  devices: string[];
}

export async function openStore(path: string): Promise<OpenStore> {
  if (!existsSync(join(path, MANIFEST_FILE))) {
    throw new InputError(
      `${path} is not a store: it has no ${MANIFEST_FILE}. Make one with extract or import.`,
    );
  }
  const store = { path, manifest: await readManifest(join(path, MANIFEST_FILE)) };
  const { shards, name = basename(resolve(path)) } = store.manifest;
  const missing = missingShards(store).length;
  if (missing > 0) {
    throw new InputError(
      `The store ${path} is unfinished: it lacks ${missing} of ${shards.length} shards. Rerun the command that made it, or wait for its other shares.`,
    );
  }
  const devices = new Set([...shards.keys()].map((shard) => openShard(store, shard).metadata.device));
  try {
    const traces = await readTable<StoredTrace>(join(path, TRACES_FILE));
    const rows = withLabels(await readTable<Row>(join(path, ROWS_FILE)), traces);
    if (rows.length !== rowCount(shards))
      throw new Error(`${ROWS_FILE} should have ${rowCount(shards)} rows`);
    // Cut at the end of a line, it would only lose labels. An imported store need not have every trace.
    const known = new Set(traces.map(({ trace }) => trace));
    const lost =
      "states" in store.manifest.fingerprint ? undefined : rows.find(({ trace }) => !known.has(trace));
    if (lost) throw new Error(`${TRACES_FILE} lacks the trace ${lost.trace}`);
    return { ...store, name, rows, traces, devices: [...devices] };
  } catch (error) {
    throw new InputError(
      `The store ${path} is damaged (${messageOf(error)}). Rerun the command that made it.`,
    );
  }
}

const ADVICE = "Delete that file and rerun the command that made the store.";

export function openShard(store: Store, shard: number): SafetensorsFile {
  const path = shardPath(store, shard);
  let file: SafetensorsFile;
  try {
    file = openSafetensors(path);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${path} is damaged. ${ADVICE}`) : error;
  }
  if (file.metadata.stamp !== shardStamp(store, shard)) {
    throw new InputError(`${path} comes from another store or shard. ${ADVICE}`);
  }
  const { layers, shards, hidden } = store.manifest;
  const fits = (tensor?: StoredTensor): boolean =>
    tensor?.type === "float32" && tensor.shape.join() === `${shards[shard]},${hidden}`;
  if (!layers.every((layer) => fits(file.tensors.get(tensorName(layer)))))
    throw new InputError(`${path} does not hold what ${MANIFEST_FILE} says it does. ${ADVICE}`);
  return file;
}

/** Fills `states` with one layer of a shard, as [rows, hidden]. */
export function readShardLayer(
  { tensors, metadata }: SafetensorsFile,
  layer: number,
  states: Float32Array,
): void {
  const name = tensorName(layer);
  const tensor = tensors.get(name);
  if (!tensor) throw new InputError(`The store has no layer ${layer}.`);
  readInto(states.buffer, states.byteOffset, tensor.path, [tensor.offset], states.byteLength);
  // A copy that was stopped can have its full size, with zeros where it did not get to.
  if (name in metadata && metadata[name] !== checksumOf(states))
    throw new InputError(`${tensor.path} is damaged: layer ${layer} fails its checksum. ${ADVICE}`);
}

/** One layer's states, row-major, in the order of the store's rows. */
export function readLayer(
  store: Store,
  layer: number,
): { rows: number; columns: number; data: Float32Array } {
  const { shards, hidden } = store.manifest;
  const data = new Float32Array(rowCount(shards) * hidden);
  let start = 0;
  for (const [shard, rows] of shards.entries()) {
    readShardLayer(openShard(store, shard), layer, data.subarray(start, start + rows * hidden));
    start += rows * hidden;
  }
  return { rows: rowCount(shards), columns: hidden, data };
}
