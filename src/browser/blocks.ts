import type { BlockId } from "../report/payload/format.js";

const parsed = new Map<BlockId, Promise<unknown>>();

/** Undefined where the page does not hold the block. */
export function readText(id: BlockId): string | undefined {
  return document.getElementById(id)?.textContent;
}

export function readBytes(id: BlockId): Promise<ArrayBuffer> {
  const letters = atob(readText(id) ?? "");
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < letters.length; index++) bytes[index] = letters.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** Each block is unpacked once. The report wrote it, so its shape is trusted. */
export function readJson<T>(id: BlockId): Promise<T> {
  const value =
    parsed.get(id) ?? readBytes(id).then((bytes): unknown => JSON.parse(new TextDecoder().decode(bytes)));
  parsed.set(id, value);
  return value as Promise<T>;
}
