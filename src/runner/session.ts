import type { Value } from "../graph/builder.js";
import type { Network } from "../graph/network.js";
import { Embedder, type Sequence } from "./embedder.js";
import { type Backend, openEngine } from "./engine.js";
import type { Model } from "./model.js";

/** Builds a graph on the embeddings, and returns the states to keep, each [1, tokens, hidden]. */
export type Taps = (net: Network, embeddings: Value) => Value[];

/** Takes states from one whole sequence at a time. */
export interface Session {
  /** For each tap, [rows, hidden]. A row is the mean of the states at its positions; all rows have equally many. */
  run(sequence: Sequence, rows: readonly (readonly number[])[]): Promise<Float32Array[]>;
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
  const { hidden } = model.architecture;
  const outputs: string[] = [];
  const engine = await openEngine(model.weights, backend, (net) => {
    const wanted = net.input("wanted", "int32", ["wanted", "pooled"]);
    for (const [index, states] of taps(
      net,
      net.input("embeddings", "float32", ["rows", "tokens", hidden]),
    ).entries()) {
      const chosen = net.op("Gather", [states, wanted], { axis: 1 });
      outputs.push(`tap_${index}`);
      net.output(`tap_${index}`, net.op("ReduceMean", [chosen, net.integers([2])]));
    }
  });
  const embedder = new Embedder(model, backend);
  return {
    async run({ ids, images }, rows) {
      const wanted = { data: Int32Array.from(rows.flat()), dims: [rows.length, rows[0].length] };
      // Attention is causal, so tokens after the last wanted one change nothing.
      const length = wanted.data.reduce((a, b) => Math.max(a, b)) + 1;
      const { embeddings: data, ...embedded } = await embedder.embed({ ids: ids.slice(0, length), images });
      const results = await engine.run(
        { length, starts: [0], capacity: 0, ...embedded },
        { wanted, embeddings: { data, dims: [1, length, hidden] } },
      );
      return outputs.map((name) => results[name]);
    },
    async release() {
      await embedder.release();
      await engine.release();
    },
  };
}
