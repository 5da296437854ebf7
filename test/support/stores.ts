import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { readFileSync } from "node:fs";
import { bytesOf } from "../../src/formats/binary.js";
import { npyHeader } from "../../src/formats/npy.js";
import { extract, type ExtractOptions, importStore, openStore } from "../../src/index.js";
import { seededRandom } from "../../src/numerics/random.js";
import { fixture, scratch, writeLines } from "./files.js";

/** Extracts with a small random checkpoint, and opens the store. */
export async function extracted(options: Partial<ExtractOptions> = {}) {
  const defaults = {
    model: fixture("checkpoints/llama"),
    data: fixture("traces.jsonl"),
    device: "cpu" as const,
  };
  const { path, computedTokens } = await extract({ ...defaults, out: join(scratch(), "store"), ...options });
  return { ...(await openStore(path)), computedTokens };
}

export function normal(seed: number) {
  const random = seededRandom("test", seed);
  return () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** `states` is [rows][layers][hidden]. */
export function writeNpy(states: number[][][], path = join(scratch(), "x.npy")) {
  const header = npyHeader([states.length, states[0].length, states[0][0].length]);
  writeFileSync(path, Buffer.concat([header, bytesOf(Float32Array.from(states.flat(2)))]));
  return path;
}

export async function imported(states: number[][][], rows: object[], name = "store") {
  const out = join(scratch(), name);
  await importStore({ states: writeNpy(states), rows: writeLines(rows), out });
  return out;
}

export function readCsv(path: string) {
  return parse<Record<string, string>>(readFileSync(path), { columns: true });
}
