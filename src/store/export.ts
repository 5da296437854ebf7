import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../errors.js";
import { alone } from "../formats/alone.js";
import { bytesOf } from "../formats/binary.js";
import { npyHeader } from "../formats/npy.js";
import { jsonLines, jsonText, replaceOutputs } from "../formats/writing.js";
import { type Progress, silent } from "../progress.js";
import { MANIFEST_FILE, type Store } from "./layout.js";
import { rowCount } from "./manifest.js";
import { openShard, openStore, readShardLayer } from "./read.js";
import { imageFiles } from "./tables.js";

export const EXPORTED = {
  states: "states.npy",
  rows: "rows.jsonl",
  meta: "meta.json",
  tokens: "tokens.jsonl",
  texts: "texts.jsonl",
} as const;

export interface ExportOptions {
  store: string;
  out: string;
}

/** Writes a store as files that NumPy and pandas read. */
export async function exportStore(
  { store: path, out }: ExportOptions,
  progress: Progress = silent,
): Promise<void> {
  const store = await openStore(path);
  if (existsSync(join(out, MANIFEST_FILE))) throw new InputError(`${out} is a store. Choose another --out.`);
  const { manifest, rows, traces } = store;
  const pictures = await imageFiles(path, traces);
  const files = {
    [EXPORTED.states]: npyParts(store),
    [EXPORTED.rows]: jsonLines(rows),
    [EXPORTED.tokens]: jsonLines(traces.filter(({ ids }) => ids).map(({ trace, ids }) => ({ trace, ids }))),
    [EXPORTED.texts]: jsonLines(
      traces
        .filter(({ response }) => response)
        .map(({ trace, question, prompt, response, images }) => ({
          trace,
          question,
          prompt,
          response,
          images,
        })),
    ),
    ...Object.fromEntries(pictures.map((file) => [file, bytesIn(join(path, file))])),
    [EXPORTED.meta]: jsonText({ ...manifest, devices: store.devices }),
  };
  await alone(out, "export", () => replaceOutputs(out, files, "export", progress));
}

/** Read only when it is written. */
function* bytesIn(path: string): Iterable<Uint8Array> {
  yield readFileSync(path);
}

/** [rows, layers, hidden], a shard at a time. */
function* npyParts(store: Store): Iterable<Uint8Array> {
  const { shards, layers, hidden } = store.manifest;
  yield npyHeader([rowCount(shards), layers.length, hidden]);
  for (const [shard, rows] of shards.entries()) {
    const file = openShard(store, shard);
    const part = new Float32Array(rows * layers.length * hidden);
    const states = new Float32Array(rows * hidden);
    layers.forEach((layer, index) => {
      readShardLayer(file, layer, states);
      for (let row = 0; row < rows; row++) {
        part.set(states.subarray(row * hidden, (row + 1) * hidden), (row * layers.length + index) * hidden);
      }
    });
    yield bytesOf(part);
  }
}
