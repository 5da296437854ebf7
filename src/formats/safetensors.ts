import { statSync } from "node:fs";
import { z } from "zod";
import { InputError } from "../errors.js";
import { bytesOf, FLOAT_BYTES, type FloatType, readBytes } from "./binary.js";

/** Where a tensor's bytes lie. `type` is undefined for integers and quantised types. */
export interface StoredTensor {
  path: string;
  dtype: string;
  type: FloatType | undefined;
  shape: number[];
  offset: number;
  length: number;
}

export interface SafetensorsFile {
  tensors: Map<string, StoredTensor>;
  metadata: Record<string, string>;
}

const FLOAT_TYPES: Partial<Record<string, FloatType>> = { BF16: "bfloat16", F16: "float16", F32: "float32" };

/** The format's own limit. */
const LARGEST_HEADER = 100_000_000;

const size = z.int().nonnegative();
const headerSchema = z.object({ __metadata__: z.record(z.string(), z.string()).nullish() }).loose();
const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(size),
  data_offsets: z.tuple([size, size]),
});

/** Reads a file's header, and checks that the data it promises is there. */
export function openSafetensors(path: string): SafetensorsFile {
  const prefix = Buffer.from(readBytes(path, [0], 8));
  if (prefix.toString() === "version ") {
    throw new InputError(`${path} is a Git LFS pointer, not the weights. Run "git lfs pull" in its folder.`);
  }
  const damaged = new InputError(`${path} is not a valid safetensors file. Copy or download it again.`);
  const headerLength = Number(prefix.readBigUInt64LE());
  if (headerLength > LARGEST_HEADER) throw damaged;
  const text = Buffer.from(readBytes(path, [8], headerLength)).toString();

  let file: SafetensorsFile;
  try {
    file = parseHeader(path, text, 8 + headerLength);
  } catch {
    throw damaged;
  }
  const fileSize = statSync(path).size;
  for (const { type, shape, offset, length } of file.tensors.values()) {
    if (type && shape.reduce<number>((a, b) => a * b, FLOAT_BYTES[type]) !== length) throw damaged;
    if (offset + length > fileSize) throw new InputError(`${path} is cut off. Copy or download it again.`);
  }
  return file;
}

function parseHeader(path: string, text: string, dataStart: number): SafetensorsFile {
  const { __metadata__: metadata, ...entries } = headerSchema.parse(JSON.parse(text));
  const tensors = new Map<string, StoredTensor>();
  for (const [name, entry] of Object.entries(entries)) {
    const { dtype, shape, data_offsets } = entrySchema.parse(entry);
    const [start, end] = data_offsets;
    tensors.set(name, {
      path,
      dtype,
      type: FLOAT_TYPES[dtype],
      shape,
      offset: dataStart + start,
      length: end - start,
    });
  }
  return { tensors, metadata: metadata ?? {} };
}

/** A Uint16Array holds bfloat16. */
export function encodeSafetensors(
  tensors: { name: string; shape: number[]; data: Float32Array | Uint16Array }[],
  metadata: Record<string, string>,
): Buffer {
  const header: Record<string, unknown> = { __metadata__: metadata };
  let end = 0;
  for (const { name, shape, data } of tensors) {
    header[name] = {
      dtype: data instanceof Uint16Array ? "BF16" : "F32",
      shape,
      data_offsets: [end, end + data.byteLength],
    };
    end += data.byteLength;
  }
  const json = Buffer.from(JSON.stringify(header));
  const padding = Buffer.alloc((8 - (json.length % 8)) % 8, " ");
  const prefix = Buffer.alloc(8);
  prefix.writeBigUInt64LE(BigInt(json.length + padding.length));
  return Buffer.concat([prefix, json, padding, ...tensors.map(({ data }) => bytesOf(data))]);
}
