import { realpath } from "node:fs/promises";
import { InputError } from "../errors.js";
import type { FloatType } from "../formats/binary.js";
import { openSafetensors, type StoredTensor } from "../formats/safetensors.js";

export type FloatTensor = StoredTensor & { type: FloatType };

/**
 * A tensor's name within the language model or the tower. What comes before it differs between classes, between
 * versions of transformers, and even between a checkpoint and its own adapter.
 */
export function canonicalName(name: string): string {
  return name
    .replace(/^((model|transformer|language_model|text_model)\.)+/, "")
    .replace(/^vision_tower\.vision_model\./, "vision_tower.");
}

/** With real paths: the hub's cache is made of links, which ONNX Runtime does not follow. */
export async function openTensorFile(
  path: string,
): Promise<{ file: string; tensors: Map<string, StoredTensor> }> {
  const file = await realpath(path);
  return {
    file,
    tensors: new Map(
      [...openSafetensors(path).tensors].map(([name, tensor]) => [name, { ...tensor, path: file }]),
    ),
  };
}

export function floatTensor(tensor: StoredTensor, name: string, owner: string): FloatTensor {
  const { type, dtype } = tensor;
  if (!type) throw new InputError(`${owner}: ${name} is ${dtype}. Use a bf16, f16 or f32 checkpoint.`);
  return { ...tensor, type };
}
