import type { Architecture } from "../architectures/architecture.js";
import { openAdapter } from "../checkpoint/adapter.js";
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { Weights } from "../checkpoint/weights.js";
import { InputError } from "../errors.js";
import { Network } from "../graph/network.js";
import { sizeOf } from "./cache.js";

export interface Model {
  architecture: Architecture;
  weights: Weights;
}

/** Opens a checkpoint's weights and its adapter's, which may mean downloading them. */
export async function loadModel(
  { source, adapter }: Pick<Checkpoint, "source" | "adapter">,
  architecture: Architecture,
): Promise<Model> {
  const changes = adapter && (await openAdapter(adapter.source, adapter.config));
  return assembleModel(architecture, await Weights.open(source, architecture.tiedHead, changes));
}

/** The number of values in each tensor that `build` asks for, by name. Nothing is loaded. */
export function tensorsOf(weights: Weights, build: (net: Network) => void): Map<string, number> {
  const sizes = new Map<string, number>();
  build(
    new Network({ device: "cpu", attention: "plain" }, (name, shape, transposed) => {
      sizes.set(name, sizeOf(shape));
      return weights.parameter(name, shape, transposed);
    }),
  );
  return sizes;
}

/** Pairs an architecture with weights, having checked that every tensor is there, fits, and is used. */
function assembleModel(architecture: Architecture, weights: Weights): Model {
  const { vision } = architecture;
  architecture.embed(weights, [], []);
  const used = tensorsOf(weights, (net) => {
    for (let index = 0; index < architecture.blocks; index++) architecture.block(net, "x", index);
    architecture.finalNorm(net, "x");
    vision?.encode(net, "x");
    if (vision?.separator !== undefined) net.weight(vision.separator, [architecture.hidden]);
  });

  const unused = weights.names.find(
    (name) => (architecture.blockTensors.test(name) || vision?.tensors.test(name)) && !used.has(name),
  );
  if (unused !== undefined) {
    throw new InputError(
      `${weights.name} has the tensor ${unused}, which its config.json does not account for. ` +
        "Running without it would give wrong states.",
    );
  }
  return { architecture, weights };
}
