import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Manifest } from "./manifest.js";

/** A store's folder and what its manifest says. */
export interface Store {
  path: string;
  manifest: Manifest;
}

export const MANIFEST_FILE = "manifest.json";
export const ROWS_FILE = "rows.jsonl";
export const TRACES_FILE = "traces.jsonl";
export const CHECKSUMS_FILE = "checksums.json";
export const IMAGES_FOLDER = "images";

export function shardPath({ path }: Store, shard: number): string {
  return join(path, "shards", `${String(shard).padStart(5, "0")}.safetensors`);
}

export function tensorName(layer: number): string {
  return `layer_${layer}`;
}

export function missingShards(store: Store): number[] {
  return [...store.manifest.shards.keys()].filter((shard) => !existsSync(shardPath(store, shard)));
}
