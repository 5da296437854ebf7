import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";

/** The SHA-256 of a value's JSON. */
export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

/** `digestOf` an array, from its items one at a time. */
export class ListDigest {
  readonly #hash = createHash("sha256").update("[");
  length = 0;

  add(item: unknown): void {
    this.#hash.update(`${this.length++ > 0 ? "," : ""}${JSON.stringify(item)}`);
  }

  digest(): string {
    return this.#hash.update("]").digest("hex");
  }
}

/** The SHA-256 of a file's bytes. */
export async function digestOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path, { highWaterMark: 2 ** 20 }), hash);
  return hash.digest("hex");
}
