import { realpath } from "node:fs/promises";
import { z } from "zod";
import { InputError } from "../errors.js";
import { FLOAT_BYTES, type FloatType, readFloats } from "../formats/binary.js";
import { digestOf, digestOfFile } from "../formats/digest.js";
import { openSafetensors, type StoredTensor } from "../formats/safetensors.js";
import { readJson } from "../formats/schema.js";
import { optionalFile, requiredFile, type Source } from "./source.js";

/** transformers saves a bare model's tensors without these prefixes and a language model's with them. */
const PREFIX = /^(model|transformer)\./;

const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

/** A checkpoint's tensors, left in their files. */
export class Weights {
  private constructor(
    readonly name: string,
    /** Real paths: the hub's cache is made of links, which ONNX Runtime does not follow. */
    readonly files: string[],
    private readonly tensors: Map<string, StoredTensor>,
  ) {}

  static async open(source: Source): Promise<Weights> {
    const files: string[] = [];
    const tensors = new Map<string, StoredTensor>();
    for (const file of await weightFiles(source)) {
      const path = await requiredFile(
        source,
        file,
        "Its weight index names that file; copy or download it again.",
      );
      const real = await realpath(path);
      files.push(real);
      for (const [key, tensor] of openSafetensors(path).tensors) {
        const name = key.replace(PREFIX, "");
        if (tensors.has(name)) throw new InputError(`${source.name} has the tensor ${name} twice.`);
        tensors.set(name, { ...tensor, path: real });
      }
    }
    return new Weights(source.name, files, tensors);
  }

  get names(): string[] {
    return [...this.tensors.keys()];
  }

  /** A tensor, checked against the shape that the config implies. */
  tensor(name: string, shape: number[]): StoredTensor & { type: FloatType } {
    const tensor = this.tensors.get(name);
    if (!tensor)
      throw new InputError(`${this.name} lacks the tensor ${name}, which its config.json calls for.`);
    const { type, dtype } = tensor;
    if (!type) throw new InputError(`${this.name}: ${name} is ${dtype}. Use a bf16, f16 or f32 checkpoint.`);
    if (tensor.shape.join() !== shape.join()) {
      throw new InputError(
        `${this.name}: ${name} has shape [${tensor.shape.join(", ")}], but config.json implies [${shape.join(", ")}].`,
      );
    }
    return { ...tensor, type };
  }

  /** Rows of an embedding table, read from the file so that the table takes up no memory on any device. */
  rows(name: string, shape: [number, number], indices: readonly number[]): Float32Array {
    const { path, type, offset } = this.tensor(name, shape);
    const [count, width] = shape;
    const beyond = indices.find((index) => index >= count);
    if (beyond !== undefined) {
      throw new InputError(
        `${this.name}: ${name} has no row ${beyond}, so the tokenizer does not fit these weights.`,
      );
    }
    const offsets = indices.map((index) => offset + index * width * FLOAT_BYTES[type]);
    return readFloats(path, type, offsets, width);
  }

  /** Of every byte, since weights overwritten in place can keep their size and date. */
  async digest(): Promise<string> {
    return digestOf(await Promise.all(this.files.map(digestOfFile)));
  }
}

async function weightFiles(source: Source): Promise<string[]> {
  if (source.files.includes("model.safetensors")) return ["model.safetensors"];
  const index = await optionalFile(source, "model.safetensors.index.json");
  if (index !== undefined) {
    return [...new Set(Object.values((await readJson(index, indexSchema)).weight_map))].sort();
  }
  const other = source.files.find((file) => /^pytorch_model.*\.bin$|\.gguf$/.test(file));
  throw new InputError(
    `${source.name} has no model.safetensors or model.safetensors.index.json. ` +
      (other
        ? `${other} cannot be read: load it in transformers and call save_pretrained.`
        : "Download its weights."),
  );
}
