import { InputError } from "../errors.js";
import { chooseLayers } from "../store/layers.js";
import { openStore } from "../store/read.js";
import type { AnalyzeSettings } from "./options.js";
import type { Checkpoint } from "./results.js";

export async function openCheckpoints({ stores, names, layers }: AnalyzeSettings): Promise<Checkpoint[]> {
  if (names && names.length !== stores.length)
    throw new InputError("--names must give one name for each store.");
  const checkpoints: Checkpoint[] = [];
  for (const [index, path] of stores.entries()) {
    const { manifest, devices, rows, traces, name: own } = await openStore(path);
    const name = names?.[index] ?? own;
    if (checkpoints.some((checkpoint) => checkpoint.name === name)) {
      throw new InputError(
        `Two stores are named ${name}. Tell them apart with --names, as in --names base,sft.`,
      );
    }
    const chosen = chooseLayers(layers ?? manifest.layers, manifest.layers, `The store ${path}`);
    const numbered = [name, own].map((text) => /checkpoint[-_](\d+)$/.exec(text)).find(Boolean);
    const trainingStep = manifest.training_step ?? (numbered ? Number(numbered[1]) : null);
    checkpoints.push({ name, path, trainingStep, manifest, devices, rows, traces, layers: chosen });
  }
  return checkpoints;
}

/** The model's number of blocks, L. Where that is not recorded, the store's last layer is taken to be the model's. */
export function depthOf({ manifest }: Checkpoint): number {
  return manifest.extraction?.blocks ?? Math.max(...manifest.layers);
}

/** The analysed layers among 1 to L − 1: neither the embedding, nor the layer that may have the final norm. */
export function innerLayers(checkpoint: Checkpoint): number[] {
  const depth = depthOf(checkpoint);
  return checkpoint.layers.filter((layer) => layer > 0 && layer < depth);
}
