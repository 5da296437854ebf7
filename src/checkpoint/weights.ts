import { statSync } from "node:fs";
import { z } from "zod";
import { InputError } from "../errors.js";
import { FLOAT_BYTES, readFloats } from "../formats/binary.js";
import { digestOf, digestOfFile } from "../formats/digest.js";
import type { StoredTensor } from "../formats/safetensors.js";
import { readJson } from "../formats/schema.js";
import type { Adapter, Update } from "./adapter.js";
import { optionalFile, refuseOtherFormats, requiredFile, type Source } from "./source.js";
import { canonicalName, type FloatTensor, floatTensor, openTensorFile } from "./tensors.js";

const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

const HEAD = "lm_head.weight";

/** An adapter that was trained with added tokens has longer ones of these. */
const BY_TOKEN = [HEAD, "embed_tokens.weight", "wte.weight"];

/** A checkpoint's tensors and its adapter's, left in their files. */
export class Weights {
  readonly #read = new Map<string, Float32Array>();
  readonly #stamps: (readonly [file: string, stamp: string])[];

  constructor(
    readonly name: string,
    private readonly tensors: Map<string, StoredTensor>,
    private readonly adapter?: Adapter,
  ) {
    this.#stamps = this.files.map((file) => [file, stampOf(file)]);
    const stray = [...(adapter?.updates.keys() ?? []), ...(adapter?.replacements.keys() ?? [])].find(
      (each) => !tensors.has(each),
    );
    if (adapter && stray !== undefined) {
      throw new InputError(
        `The adapter ${adapter.name} has a tensor for ${stray}, which ${name} does not have, so it would be left unused. Is this its base?`,
      );
    }
  }

  /** `tiedHead` is the embedding that stands in for a head that is not stored. An adapter changes the two apart. */
  static async open(source: Source, tiedHead?: string, adapter?: Adapter): Promise<Weights> {
    const tensors = new Map<string, StoredTensor>();
    for (const file of await weightFiles(source)) {
      const path = await requiredFile(
        source,
        file,
        "Its weight index names that file; copy or download it again.",
      );
      for (const [key, tensor] of (await openTensorFile(path)).tensors) {
        const name = canonicalName(key);
        if (tensors.has(name)) throw new InputError(`${source.name} has the tensor ${name} twice.`);
        tensors.set(name, tensor);
      }
    }
    const embedding = tiedHead === undefined ? undefined : tensors.get(`${tiedHead}.weight`);
    if (embedding && !tensors.has(HEAD)) tensors.set(HEAD, embedding);
    return new Weights(source.name, tensors, adapter);
  }

  get names(): string[] {
    return [...this.tensors.keys()];
  }

  get files(): string[] {
    return [
      ...new Set([...this.tensors.values()].map(({ path }) => path)),
      ...(this.adapter ? [this.adapter.file] : []),
    ];
  }

  /** A tensor, checked against the shape that the config implies. `transposed` says that it is [inputs, outputs]. */
  parameter(name: string, shape: number[], transposed: boolean): { stored: FloatTensor; update?: Update } {
    const base = this.tensors.get(name);
    if (!base)
      throw new InputError(`${this.name} lacks the tensor ${name}, which its config.json calls for.`);
    const replacement = this.adapter?.replacements.get(name);
    const stored = replacement ?? floatTensor(base, name, this.name);
    const implied = replacement && BY_TOKEN.includes(name) ? [stored.shape[0], shape[1]] : shape;
    const adapterName = `The adapter ${this.adapter?.name ?? ""}`;
    if (stored.shape.join() !== implied.join()) {
      throw new InputError(
        `${replacement ? adapterName : this.name}: ${name} has shape [${stored.shape.join(", ")}], but config.json implies [${implied.join(", ")}].`,
      );
    }
    const update = this.adapter?.updates.get(name);
    if (update) {
      const [outputs, ...inputs] = transposed ? implied.toReversed() : implied;
      if (update.up.shape[0] !== outputs || update.down.shape.slice(1).join() !== inputs.join()) {
        throw new InputError(
          `${adapterName} does not fit ${name} of ${this.name}, which has shape [${implied.join(", ")}]. Is this its base?`,
        );
      }
    }
    return { stored, update };
  }

  /** Rows of an embedding table, read from the file so that the table takes up no memory on any device. */
  rows(name: string, shape: [number, number], indices: readonly number[]): Float32Array {
    this.checkUnchanged();
    const { stored, update } = this.parameter(name, shape, true);
    const [count, width] = stored.shape;
    const beyond = indices.find((index) => index >= count);
    if (beyond !== undefined) {
      throw new InputError(
        `${this.name}: ${name} has no row ${beyond}, so the tokenizer does not fit these weights.`,
      );
    }
    const offsets = indices.map((index) => stored.offset + index * width * FLOAT_BYTES[stored.type]);
    const rows = readFloats(stored.path, stored.type, offsets, width);
    if (!update) return rows;
    if (update.magnitude)
      throw new InputError(
        `Stepscope does not implement DoRA on ${name}. Merge the adapter with merge_and_unload.`,
      );

    const [up, down, rank] = [this.values(update.up), this.values(update.down), update.down.shape[0]];
    return rows.map((value, at) => {
      const [index, column] = [indices[Math.floor(at / width)], at % width];
      let change = 0;
      for (let inner = 0; inner < rank; inner++)
        change += up[column * rank + inner] * down[inner * count + index];
      return value + update.scale * change;
    });
  }

  /** All of a small tensor. */
  values({ path, type, offset, length }: FloatTensor): Float32Array {
    const key = `${offset} ${path}`;
    const values = this.#read.get(key) ?? readFloats(path, type, [offset], length / FLOAT_BYTES[type]);
    this.#read.set(key, values);
    return values;
  }

  /** The files are read all through a run, and a trainer may save over them meanwhile. */
  checkUnchanged(): void {
    const changed = this.#stamps.find(([file, stamp]) => stampOf(file) !== stamp);
    if (changed) {
      throw new InputError(
        `${changed[0]} was changed or removed during this run, which has stopped. Use a copy that nothing writes to.`,
      );
    }
  }

  /** Of every byte, since weights overwritten in place can keep their size and date. */
  async digest(): Promise<string> {
    const scales = [...(this.adapter?.updates.values() ?? [])].map(({ scale }) => scale);
    return digestOf([...(await Promise.all(this.files.map(digestOfFile))), ...scales]);
  }
}

function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return [stats?.size, stats?.mtimeMs].join();
}

export async function weightFiles(source: Source): Promise<string[]> {
  if (source.files.includes("model.safetensors")) return ["model.safetensors"];
  const index = await optionalFile(source, "model.safetensors.index.json");
  if (index !== undefined) {
    return [...new Set(Object.values((await readJson(index, indexSchema)).weight_map))].sort();
  }
  refuseOtherFormats(source.name, source.files);
  throw new InputError(
    `${source.name} has no model.safetensors or model.safetensors.index.json. Download its weights.`,
  );
}
