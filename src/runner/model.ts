import type { Architecture } from "../architectures/architecture.js";
import type { Weights } from "../checkpoint/weights.js";
import { InputError } from "../errors.js";
import { Network } from "../graph/network.js";

export interface Model {
  architecture: Architecture;
  weights: Weights;
}

/** Pairs an architecture with weights, having checked that every tensor is there, fits, and is used. */
export function assembleModel(architecture: Architecture, weights: Weights): Model {
  const used = new Set<string>();
  const net = new Network("plain", (name, shape) => {
    used.add(name);
    return { ...weights.tensor(name, shape), location: "" };
  });
  architecture.embed(weights, [], []);
  for (let index = 0; index < architecture.blocks; index++) architecture.block(net, "x", index);
  architecture.finalNorm(net, "x");

  const unused = weights.names.find((name) => architecture.blockTensors.test(name) && !used.has(name));
  if (unused !== undefined) {
    throw new InputError(
      `${weights.name} has the tensor ${unused}, which its config.json does not account for. ` +
        "Running without it would give wrong states.",
    );
  }
  return { architecture, weights };
}
