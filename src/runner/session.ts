import type { Value } from "../graph/builder.js";
import type { Backend } from "../graph/network.js";
import { type Embedded, Embedder, type Sequence } from "./embedder.js";
import { type Engine, floatsOf, openEngine } from "./engine.js";
import type { Model } from "./model.js";

/** Which blocks to run, in order, and which states to keep. */
export interface Taps {
  blocks: readonly number[];
  /** Each counts the blocks that come before it, so 0 is the embedding. They ascend to the last block. */
  depths: readonly number[];
  /** Whether the deepest has the final norm applied. */
  normed: boolean;
}

/** One sequence's pass through the model. A row is the mean of the states at its positions; all rows have equally many. */
export interface Run {
  sequence: Sequence;
  rows: readonly (readonly number[])[];
}

/** Takes states from whole sequences. */
export interface Session {
  /** For each run and tap, [rows, hidden]. `advance` counts the tokens' worth of work that is done. */
  run(runs: readonly Run[], advance?: (tokens: number) => void): Promise<Float32Array[][]>;
  release(): Promise<void>;
}

/** The blocks up to the deepest of `layers`, which ascend. */
export function layerTaps({ architecture }: Model, layers: readonly number[], finalNorm: boolean): Taps {
  const deepest = Math.max(...layers);
  return {
    blocks: [...Array(deepest).keys()],
    depths: layers,
    normed: finalNorm && deepest === architecture.blocks,
  };
}

/** A `streamed` session holds one block's weights at a time, and takes all the runs of a call through each in turn. */
export async function openSession(
  model: Model,
  taps: Taps,
  backend: Backend,
  streamed = false,
): Promise<Session> {
  const { hidden } = model.architecture;
  const count = streamed ? Math.max(taps.blocks.length, 1) : 1;
  const resident = count === 1 ? await openStage(model, taps, backend, [0, taps.blocks.length]) : undefined;
  const embedder = new Embedder(model, backend);
  return {
    async run(runs, advance) {
      const states = runs.map((): Float32Array[] => []);
      const underWay: (Embedded | undefined)[] = [];
      for (let stage = 0; stage < count; stage++) {
        const engine = resident ?? (await openStage(model, taps, backend, [stage, stage + 1]));
        try {
          for (const [index, { sequence, rows }] of runs.entries()) {
            const embedded = underWay[index] ?? (await embedder.embed(sequence));
            const { embeddings: data, places, additions } = embedded;
            const { length } = places;
            const outputs = await engine.run(
              { length, starts: [0], capacity: 0, places, additions },
              {
                wanted: { data: Int32Array.from(rows.flat()), dims: [rows.length, rows[0].length] },
                stream: { data, dims: [1, length, hidden] },
              },
            );
            for (const depth of taps.depths)
              if (tapName(depth) in outputs) states[index].push(floatsOf(outputs[tapName(depth)]));
            if (stage < count - 1) {
              data.set(floatsOf(outputs.onward));
              underWay[index] = embedded;
            }
            advance?.(Math.floor((length * (stage + 1)) / count) - Math.floor((length * stage) / count));
          }
        } finally {
          if (!resident) await Promise.all([engine.release(), embedder.release()]);
        }
      }
      model.weights.checkUnchanged();
      return states;
    },
    async release() {
      await embedder.release();
      await resident?.release();
    },
  };
}

function tapName(depth: number): string {
  return `tap_${depth}`;
}

/** The graph from one depth to another. Short of the last, it hands the whole residual stream on. */
function openStage(
  { architecture, weights }: Model,
  taps: Taps,
  backend: Backend,
  [from, to]: [number, number],
): Promise<Engine> {
  return openEngine(weights, backend, (net) => {
    const wanted = net.input("wanted", "int32", ["wanted", "pooled"]);
    const keep = (all: Value): Value => net.op("Gather", [all, wanted], { axis: 1 });
    const tap = (depth: number, kept: Value): void => {
      net.output(tapName(depth), net.op("ReduceMean", [kept, net.integers([2])]));
    };
    let x = net.input("stream", "float32", ["rows", "tokens", architecture.hidden]);
    if (from === 0 && taps.depths.includes(0)) tap(0, keep(x));
    for (let depth = from + 1; depth <= to; depth++) {
      const block = taps.blocks[depth - 1];
      if (depth === taps.blocks.length) {
        const last = architecture.block(net, x, block, keep);
        tap(depth, taps.normed ? architecture.finalNorm(net, last) : last);
      } else {
        x = architecture.block(net, x, block);
        if (taps.depths.includes(depth)) tap(depth, keep(x));
        if (depth === to) net.output("onward", x);
      }
    }
  });
}
