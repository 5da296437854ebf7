import { InputError } from "../errors.js";
import { LARGEST } from "../largest.js";
import { FLOAT_BYTES, type FloatType, readBytes, readStart } from "./binary.js";

export interface NpyFile {
  type: FloatType;
  shape: number[];
  /** Where the data begins. */
  offset: number;
}

const MAGIC = Buffer.from("\x93NUMPY", "latin1");
const FLOAT_TYPES: Partial<Record<string, FloatType>> = {
  "<f2": "float16",
  "<f4": "float32",
  "<f8": "float64",
};

/** Reads only the header, so that an array larger than memory can be taken in parts. */
export function openNpy(path: string): NpyFile {
  const { size, start: prefix } = readStart(path);
  const invalid = new InputError(`${path} is not a .npy file. Write it with numpy.save.`);
  if (size < 12 || !prefix.subarray(0, 6).equals(MAGIC)) throw invalid;
  const [start, length] = prefix[6] === 1 ? [10, prefix.readUInt16LE(8)] : [12, prefix.readUInt32LE(8)];
  if (length > LARGEST.npyHeader) throw invalid;
  const header = Buffer.from(readBytes(path, [start], length)).toString("latin1");

  const dimensions = /'shape':\s*\(([\d,\s]*)\)/.exec(header)?.[1];
  if (dimensions === undefined) throw invalid;
  const descr = /'descr':\s*'([^']*)'/.exec(header)?.[1] ?? "structured";
  const type = FLOAT_TYPES[descr];
  if (!type) throw new InputError(`${path} holds ${descr} values. Save it as states.astype("float32").`);
  if (/'fortran_order':\s*True/.test(header)) {
    throw new InputError(`${path} is in Fortran order. Save it as numpy.ascontiguousarray(states).`);
  }
  const shape = (dimensions.match(/\d+/g) ?? []).map(Number);
  if (!shape.every(Number.isSafeInteger)) throw invalid;
  const offset = start + length;
  if (offset + shape.reduce<number>((a, b) => a * b, FLOAT_BYTES[type]) > size) {
    throw new InputError(`${path} is cut off. Copy or save it again.`);
  }
  return { type, shape, offset };
}

/** What precedes the data of a row-major float32 array. */
export function npyHeader(shape: number[]): Buffer {
  const fields = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape.join(", ")},), }`;
  const text = fields.padEnd(Math.ceil((fields.length + 11) / 64) * 64 - 11) + "\n";
  const prefix = Buffer.from([...MAGIC, 1, 0, 0, 0]);
  prefix.writeUInt16LE(text.length, 8);
  return Buffer.concat([prefix, Buffer.from(text, "latin1")]);
}
