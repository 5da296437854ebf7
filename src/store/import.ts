import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { findNonFinite, FLOAT_BYTES, readFloats } from "../formats/binary.js";
import { digestOfFile } from "../formats/digest.js";
import { openNpy } from "../formats/npy.js";
import { readJson, validate } from "../formats/schema.js";
import { writeUnlessThere } from "../formats/writing.js";
import { version } from "../package.js";
import { counted, type Progress, silent } from "../progress.js";
import { readText } from "../text.js";
import { readRows } from "../traces/rows.js";
import { EXPORTED } from "./export.js";
import { nameSchema, readImportedRows } from "./imported-rows.js";
import { type LayerChoice, parseLayers } from "./layers.js";
import { missingShards, type Store } from "./layout.js";
import { FORMAT, manifestSchema } from "./manifest.js";
import { IMAGE_FILE, imageFiles, type StoredTrace } from "./tables.js";
import { prepareStore, writeShard } from "./write.js";

export interface ImportOptions {
  /** A .npy file of [rows, layers, hidden], or [rows, hidden] for one layer. */
  states: string;
  /** A table with one row for each row of states. Only `trace` is required. */
  rows: string;
  out: string;
  /** The layers' numbers. By default those in `meta.json`, or else counted from 0. */
  layers?: LayerChoice;
  name?: string;
}

const SHARD_BYTES = 2 ** 27;

const metaSchema = manifestSchema.partial().extend({ devices: z.array(z.string()).optional() });
const traceSchema = z.object({
  trace: nameSchema,
  ids: z.array(z.int()).optional(),
  question: z.string().optional(),
  prompt: z.string().optional(),
  response: z.string().optional(),
  images: z.array(z.object({ step: z.int().nullable(), file: z.string().regex(IMAGE_FILE) })).optional(),
});

/** Makes a store from states computed elsewhere. The files that `export` writes beside `states.npy` are read too. */
export async function importStore(options: ImportOptions, progress: Progress = silent): Promise<Store> {
  const { states, out } = options;
  const { type, shape, offset } = openNpy(states);
  if (shape.length < 2 || shape.length > 3 || shape.includes(0)) {
    throw new InputError(`${states} has shape [${shape.join(", ")}]; it should be [rows, layers, hidden].`);
  }
  const [count, depth, hidden] = shape.length === 2 ? [shape[0], 1, shape[1]] : shape;
  const { rows, grouped } = await readImportedRows(options.rows);
  if (rows.length !== count) {
    throw new InputError(`${options.rows} has ${counted(rows.length, "row")}, but ${states} has ${count}.`);
  }

  const exported = await exportedMeta(states);
  const { devices, ...meta } = exported ?? {};
  const layers =
    options.layers === undefined ? (meta.layers ?? [...Array(depth).keys()]) : parseLayers(options.layers);
  if (layers.length !== depth || new Set(layers).size !== depth) {
    throw new InputError(
      `${states} has ${counted(depth, "layer")}, but ${options.layers === undefined ? EXPORTED.meta : "--layers"} ` +
        `names ${layers.join(", ")}. Give each layer's number with --layers.`,
    );
  }

  const rowBytes = depth * hidden * FLOAT_BYTES[type];
  const perShard = Math.max(1, Math.floor(SHARD_BYTES / rowBytes));
  const store: Store = {
    path: out,
    manifest: {
      skipped: [],
      notes: [],
      ...meta,
      format: FORMAT,
      stepscope: version,
      name: options.name ?? meta.name,
      hidden,
      layers: layers.toSorted((a, b) => a - b),
      shards: Array.from({ length: Math.ceil(count / perShard) }, (_, i) =>
        Math.min(perShard, count - i * perShard),
      ),
      fingerprint: { ...meta.fingerprint, states: `${await digestOfFile(states)} ${layers.join()}` },
    },
  };

  /** Layers ascend in the store, whatever their order in the file. */
  function readShard(shard: number): Float32Array[] {
    const first = shard * perShard;
    return store.manifest.layers.map((layer) => {
      const start = offset + first * rowBytes + layers.indexOf(layer) * hidden * FLOAT_BYTES[type];
      const offsets = Array.from(
        { length: store.manifest.shards[shard] },
        (_, row) => start + row * rowBytes,
      );
      const values = readFloats(states, type, offsets, hidden);
      const bad = findNonFinite(values);
      if (bad < 0) return values;
      throw new InputError(
        `${states} holds ${values[bad]} in row ${first + Math.floor(bad / hidden)} (from 0), layer ${layer}. ` +
          "Real states overflow float16; take them in bfloat16 or float32.",
      );
    });
  }

  // Checked before anything is written, so that the mended file can go to the same folder.
  store.manifest.shards.forEach((_, shard) => readShard(shard));
  const traces = exported ? await exportedTraces(states) : [];
  await prepareStore(store, rows, traces);
  for (const file of await imageFiles(dirname(states), traces))
    await writeUnlessThere(join(out, file), await readFile(join(dirname(states), file)));
  if (!grouped)
    progress.note(`${options.rows} has no group column, so each trace counts as a problem of its own.`);
  for (const shard of missingShards(store)) {
    await writeShard(store, shard, readShard(shard), devices?.join(", ") ?? "imported");
  }
  return store;
}

/** A `meta.json` that `export` did not write is the user's own, and none of our business. */
async function exportedMeta(states: string): Promise<z.output<typeof metaSchema> | undefined> {
  const path = exportedBeside(states, EXPORTED.meta);
  if (path === undefined || !(await readText(path)).includes('"stepscope":')) return undefined;
  return readJson(path, metaSchema);
}

function exportedBeside(states: string, file: string): string | undefined {
  const path = join(dirname(states), file);
  return basename(states) === EXPORTED.states && existsSync(path) && statSync(path).size > 0
    ? path
    : undefined;
}

async function exportedTraces(states: string): Promise<StoredTrace[]> {
  const traces = new Map<string, StoredTrace>();
  for (const file of [EXPORTED.tokens, EXPORTED.texts]) {
    const path = exportedBeside(states, file);
    for (const { value, where } of path === undefined ? [] : await readRows(path)) {
      const part = validate(traceSchema, value, where);
      // The pictures are only for show, so they may have been left behind.
      part.images &&= part.images.filter((image) => existsSync(join(dirname(states), image.file)));
      traces.set(part.trace, { ...traces.get(part.trace), ...part });
    }
  }
  return [...traces.values()];
}
