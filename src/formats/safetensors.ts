import { z } from "zod";
import { InputError } from "../errors.js";
import { LARGEST } from "../largest.js";
import { bytesOf, FLOAT_BYTES, type FloatType, readBytes, readStart } from "./binary.js";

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

const size = z.int().nonnegative();
const headerSchema = z.object({ __metadata__: z.record(z.string(), z.string()).nullish() }).loose();
const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(size),
  data_offsets: z.tuple([size, size]),
});

/** Reads a file's header, and checks that the data it promises is there. */
export function openSafetensors(path: string): SafetensorsFile {
  const { size: fileSize, start } = readStart(path);
  const cutOff = new InputError(`${path} is cut off. Copy or download it again.`);
  const damaged = new InputError(`${path} is not a valid safetensors file. Copy or download it again.`);
  if (fileSize < 8) throw cutOff;
  const headerLength = Number(start.readBigUInt64LE());
  if (headerLength > LARGEST.safetensorsHeader) throw damaged;
  if (8 + headerLength > fileSize) throw cutOff;
  const text = Buffer.from(readBytes(path, [8], headerLength)).toString();

  let file: SafetensorsFile;
  try {
    file = parseHeader(path, text, 8 + headerLength);
  } catch {
    throw damaged;
  }
  let end = 0;
  const inOrder = [...file.tensors.values()].sort((a, b) => a.offset - b.offset || a.length - b.length);
  for (const { type, shape, offset, length } of inOrder) {
    if (type && shape.reduce<number>((a, b) => a * b, FLOAT_BYTES[type]) !== length) throw damaged;
    // Tensors that overlap would be read as each other's numbers.
    if (offset < end || length < 0) throw damaged;
    end = offset + length;
  }
  if (end > fileSize) throw cutOff;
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
