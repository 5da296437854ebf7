import { existsSync } from "node:fs";
import { mkdir, readdir, statfs } from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { InputError } from "../errors.js";
import { bytesOf } from "../formats/binary.js";
import { digestOf } from "../formats/digest.js";
import { encodeSafetensors } from "../formats/safetensors.js";
import { isUnfinished } from "../formats/unfinished.js";
import { jsonLines, jsonText, writeUnlessThere, writeWhole } from "../formats/writing.js";
import { byteSize } from "../progress.js";
import {
  MANIFEST_FILE,
  missingShards,
  ROWS_FILE,
  shardPath,
  type Store,
  tensorName,
  TRACES_FILE,
} from "./layout.js";
import { type Manifest, readManifest, rowCount } from "./manifest.js";
import { rewriteFiles } from "./rewriting.js";
import type { Row, StoredTrace } from "./tables.js";

/** Its ids may be in a typed array, at half the size. */
export type TraceToStore = Omit<StoredTrace, "ids"> & { ids?: Iterable<number> };

/** Refuses a folder that holds anything but a store of the same numbers. Writes nothing. */
export async function checkResumable({ path, manifest }: Store): Promise<void> {
  const entries = existsSync(path) ? await readdir(path) : [];
  if (!entries.includes(MANIFEST_FILE)) {
    const visible = entries.find((entry) => !entry.startsWith(".") && !isUnfinished(entry));
    if (visible === undefined) return;
    throw new InputError(`${path} is not a store and not empty (it holds ${visible}). Choose another --out.`);
  }
  const [before, now] = [await readManifest(join(path, MANIFEST_FILE)), manifest].map(identity);
  const differences = Object.keys({ ...before, ...now }).filter((part) => before[part] !== now[part]);
  if (differences.length > 0) {
    throw new InputError(
      `The store ${path} was made with other ${differences.join(", ")}, and states must not be mixed. ` +
        "Choose another --out, or delete that folder to start again.",
    );
  }
}

function identity({ fingerprint, layers }: Manifest): Record<string, string> {
  return { ...fingerprint, layers: layers.join() };
}

/**
 * Starts a store or takes one up again, with fresh labels. There is no lock to go stale after a kill: the first
 * manifest wins, and runs that agree with it write the same shards. `rows` and `traces` are gone through twice.
 */
export async function prepareStore(
  store: Store,
  rows: Iterable<Row>,
  traces: Iterable<TraceToStore>,
): Promise<void> {
  const { path, manifest } = store;
  await checkResumable(store);
  await mkdir(path, { recursive: true });
  const { bavail, bsize } = await statfs(path);
  const needed = bytesToWrite(store);
  if (needed > bavail * bsize) {
    throw new InputError(
      `${path} needs ${byteSize(needed)}, but its disk has ${byteSize(bavail * bsize)} free. ` +
        "Keep fewer --layers, or choose another --out.",
    );
  }
  await writeUnlessThere(join(path, MANIFEST_FILE), jsonText(manifest));
  await checkResumable(store);
  await rewriteFiles(path, {
    [MANIFEST_FILE]: () => [jsonText(manifest)],
    [ROWS_FILE]: () => jsonLines(rows),
    [TRACES_FILE]: () => jsonLines(asStored(traces)),
  });
}

function* asStored(traces: Iterable<TraceToStore>): Iterable<StoredTrace> {
  for (const trace of traces) yield { ...trace, ids: trace.ids && Array.from(trace.ids) };
}

export function bytesToWrite(store: Store): number {
  const { shards, layers, hidden } = store.manifest;
  return rowCount(missingShards(store).map((shard) => shards[shard])) * layers.length * hidden * 4;
}

/** What ties a shard to its place in its store. */
export function shardStamp({ manifest }: Store, shard: number): string {
  return digestOf([Object.entries(identity(manifest)).sort(), shard]);
}

/** Of one layer of a shard. The shard's metadata has it under the tensor's name. */
export function checksumOf(states: Float32Array): string {
  return String(crc32(bytesOf(states)));
}

/** `states` has one [rows, hidden] array for each of the store's layers. */
export async function writeShard(
  store: Store,
  shard: number,
  states: Float32Array[],
  device: string,
): Promise<void> {
  const { layers, shards, hidden } = store.manifest;
  const tensors = layers.map((layer, index) => ({
    name: tensorName(layer),
    shape: [shards[shard], hidden],
    data: states[index],
  }));
  const checksums = Object.fromEntries(tensors.map(({ name, data }) => [name, checksumOf(data)]));
  await writeWhole(
    shardPath(store, shard),
    encodeSafetensors(tensors, { stamp: shardStamp(store, shard), device, ...checksums }),
  );
}
