import { availableParallelism } from "node:os";
import { dirname, isAbsolute, relative, sep } from "node:path";
import type { Tensor } from "onnxruntime-node";
import type { Value } from "../graph/builder.js";
import { type AttentionKind, Network } from "../graph/network.js";
import { loadRuntime } from "../graph/runtime.js";
import type { Model } from "./model.js";

export type Device = "cpu" | "webgpu" | "cuda";

/** Where and how a graph runs. */
export interface Backend {
  device: Device;
  attention: AttentionKind;
}

export const CPU: Backend = { device: "cpu", attention: "fused" };

/** Builds a graph on the embeddings, and returns the states to keep, each [1, tokens, hidden]. */
export type Taps = (net: Network, embeddings: Value) => Value[];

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

export async function openSession(
  { architecture, weights }: Model,
  taps: Taps,
  backend: Backend,
): Promise<Session> {
  const folder = commonFolder(weights.files);
  const net = new Network(backend.attention, (name, shape) => {
    const tensor = weights.tensor(name, shape);
    return { ...tensor, location: relative(folder, tensor.path) };
  });
  const embeddings = net.input("embeddings", "float32", [1, "tokens", architecture.hidden]);
  const wanted = net.input("wanted", "int32", ["rows"]);
  const outputs = taps(net, embeddings).map((states, index) => {
    net.output(`tap_${index}`, net.op("Gather", [states, wanted], { axis: 1 }));
    return `tap_${index}`;
  });

  const runtime = await loadRuntime();
  const session = await runtime.InferenceSession.create(net.encode(), {
    executionProviders: [backend.device],
    // The runtime would count the machine's cores, not those that a scheduler has given this process.
    intraOpNumThreads: availableParallelism(),
    // Every trace has another length, so a memory plan would never be used twice.
    enableMemPattern: false,
    logSeverityLevel: 4,
    extra: { session: { model_external_initializers_file_folder_path: folder } },
  });

  return {
    async run(ids, positions) {
      // Attention is causal, so tokens after the last wanted one change nothing.
      const length = positions.reduce((a, b) => Math.max(a, b)) + 1;
      const embedded = architecture.embed(weights, ids.slice(0, length));
      const feeds: Record<string, Tensor> = {
        embeddings: new runtime.Tensor(embedded, [1, length, architecture.hidden]),
        wanted: new runtime.Tensor(Int32Array.from(positions), [positions.length]),
      };
      for (const [name, feed] of net.feeds) {
        const { data, dims } = feed(length);
        feeds[name] = new runtime.Tensor(data, dims);
      }
      const results = await session.run(feeds);
      return outputs.map((name) => results[name].data as Float32Array);
    },
    release: () => session.release(),
  };
}

/** ONNX Runtime reads external weights only from under one folder. */
function commonFolder(files: string[]): string {
  const holds = (folder: string, file: string): boolean => {
    const path = relative(folder, file);
    return !path.startsWith(`..${sep}`) && !isAbsolute(path);
  };
  let folder = dirname(files[0]);
  while (folder !== dirname(folder) && !files.every((file) => holds(folder, file))) folder = dirname(folder);
  return folder;
}
