import { closeSync, openSync, readSync, statSync } from "node:fs";
import { InputError } from "../errors.js";
import { refusePointer } from "../text.js";

export const FLOAT_BYTES = { bfloat16: 2, float16: 2, float32: 4, float64: 8 } as const;
export type FloatType = keyof typeof FLOAT_BYTES;

/** A single read may not exceed 2 GiB. */
const LARGEST_READ = 2 ** 30;

/** The runs of `length` bytes that start at each of `offsets`, end to end. */
export function readBytes(path: string, offsets: readonly number[], length: number): ArrayBuffer {
  const buffer = new ArrayBuffer(offsets.length * length);
  readInto(buffer, 0, path, offsets, length);
  return buffer;
}

/** The same, into `buffer` from its byte `start` on. */
export function readInto(
  buffer: ArrayBufferLike,
  start: number,
  path: string,
  offsets: readonly number[],
  length: number,
): void {
  const file = openSync(path, "r");
  try {
    offsets.forEach((offset, index) => {
      for (let done = 0; done < length;) {
        const part = new Uint8Array(
          buffer,
          start + index * length + done,
          Math.min(length - done, LARGEST_READ),
        );
        const read = readSync(file, part, { position: offset + done });
        if (read === 0) throw new InputError(`${path} is cut off. Copy or download it again.`);
        done += read;
      }
    });
  } finally {
    closeSync(file);
  }
}

/** A file's size and its first bytes, enough for any magic number and header length. */
export function readStart(path: string): { size: number; start: Buffer } {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(`${path} is not a file.`);
  const start = Buffer.from(readBytes(path, [0], Math.min(stats.size, 64)));
  refusePointer(path, start);
  return { size: stats.size, start };
}

/** Like `readBytes`, for runs of `count` little-endian floats. */
export function readFloats(
  path: string,
  type: FloatType,
  offsets: readonly number[],
  count: number,
): Float32Array {
  const buffer = readBytes(path, offsets, count * FLOAT_BYTES[type]);
  switch (type) {
    case "float32":
      return new Float32Array(buffer);
    case "float64":
      return new Float32Array(new Float64Array(buffer));
    case "float16": {
      const table = (halfValues ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => halfValue(bits)));
      const floats = new Float32Array(new Uint16Array(buffer));
      return floats.map((bits) => table[bits]);
    }
    case "bfloat16":
      return new Float32Array(new Uint32Array(new Uint16Array(buffer)).map((bits) => bits << 16).buffer);
  }
}

let halfValues: Float32Array | undefined;

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

export function bytesOf(floats: ArrayBufferView): Buffer {
  return Buffer.from(floats.buffer, floats.byteOffset, floats.byteLength);
}

/** The index of the first NaN or infinity, or -1. */
export function findNonFinite(floats: Float32Array): number {
  for (let i = 0; i < floats.length; i++) {
    if (!Number.isFinite(floats[i])) return i;
  }
  return -1;
}
