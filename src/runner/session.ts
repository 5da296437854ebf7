import type { Value } from "../graph/builder.js";
import type { Network } from "../graph/network.js";
import { type Backend, openEngine } from "./engine.js";
import type { Model } from "./model.js";

/** Builds a graph on the embeddings, and returns the states to keep, each [1, tokens, hidden]. */
export type Taps = (net: Network, embeddings: Value) => Value[];

/** Takes states from one whole sequence at a time. */
export interface Session {
  /** For each tap, its states at `positions`, as [positions, hidden]. */
  run(ids: readonly number[], positions: readonly number[]): Promise<Float32Array[]>;
  release(): Promise<void>;
}

/** The blocks up to the deepest of `layers`, which ascend. Layer 0 is the embedding. */
export function layerTaps({ architecture }: Model, layers: readonly number[], finalNorm: boolean): Taps {
  return (net, embeddings) => {
    const states = [embeddings];
    for (let index = 0; index < Math.max(...layers); index++) {
      states.push(architecture.block(net, states[index], index));
    }
    return layers.map((layer) =>
      finalNorm && layer === architecture.blocks ? architecture.finalNorm(net, states[layer]) : states[layer],
    );
  };
}

export async function openSession(model: Model, taps: Taps, backend: Backend): Promise<Session> {
  const outputs: string[] = [];
  const engine = await openEngine(model, backend, (net, embeddings) => {
    const wanted = net.input("wanted", "int32", ["wanted"]);
    for (const [index, states] of taps(net, embeddings).entries()) {
      outputs.push(`tap_${index}`);
      net.output(`tap_${index}`, net.op("Gather", [states, wanted], { axis: 1 }));
    }
  });
  return {
    async run(ids, positions) {
      // Attention is causal, so tokens after the last wanted one change nothing.
      const length = positions.reduce((a, b) => Math.max(a, b)) + 1;
      const wanted = { data: Int32Array.from(positions), dims: [positions.length] };
      const results = await engine.run(
        ids.slice(0, length),
        { length, starts: [0], capacity: 0 },
        { wanted },
      );
      return outputs.map((name) => results[name]);
    },
    release: () => engine.release(),
  };
}
