import { availableParallelism } from "node:os";
import { dirname, isAbsolute, relative, sep } from "node:path";
import type { Tensor } from "onnxruntime-node";
import type { Value } from "../graph/builder.js";
import {
  type AttentionKind,
  type CachePort,
  type Feed,
  Network,
  type Pass,
  positionsOf,
} from "../graph/network.js";
import { loadRuntime } from "../graph/runtime.js";
import type { Model } from "./model.js";

export type Device = "cpu" | "webgpu" | "cuda";

/** Where and how a graph runs. */
export interface Backend {
  device: Device;
  attention: AttentionKind;
}

export type Inputs = Record<string, ReturnType<Feed>>;

/** A graph that is loaded on a device. */
export interface Engine {
  ports: CachePort[];
  /** `ids` are the pass's tokens, row by row. Returns the outputs by name. */
  run(ids: readonly number[], pass: Pass, inputs: Inputs): Promise<Record<string, Float32Array>>;
  release(): Promise<void>;
}

/** `build` makes the graph's outputs from its embeddings, [rows, tokens, hidden]. */
export async function openEngine(
  { architecture, weights }: Model,
  backend: Backend,
  build: (net: Network, embeddings: Value) => void,
): Promise<Engine> {
  const folder = commonFolder(weights.files);
  const net = new Network(backend.attention, (name, shape) => {
    const tensor = weights.tensor(name, shape);
    return { ...tensor, location: relative(folder, tensor.path) };
  });
  build(net, net.input("embeddings", "float32", ["rows", "tokens", architecture.hidden]));

  const runtime = await loadRuntime();
  const session = await runtime.InferenceSession.create(net.encode(), {
    executionProviders: [backend.device],
    // The runtime would count the machine's cores, not those that a scheduler has given this process.
    intraOpNumThreads: availableParallelism(),
    // Shapes change from pass to pass, so a memory plan would seldom be used twice.
    enableMemPattern: false,
    logSeverityLevel: 4,
    extra: {
      session: { model_external_initializers_file_folder_path: folder },
      // A weight over the default of 1 GiB, as a large head is, would be cast and transposed again in every pass.
      optimization: { constant_folding_max_output_size_in_bytes: String(2 ** 36) },
    },
  });

  return {
    ports: net.ports,
    async run(ids, pass, inputs) {
      const embeddings = {
        data: architecture.embed(weights, ids, positionsOf(pass)),
        dims: [pass.starts.length, pass.length, architecture.hidden],
      };
      const derived = [...net.feeds].map(([name, feed]) => [name, feed(pass)] as const);
      const feeds: Record<string, Tensor> = {};
      for (const [name, { data, dims }] of [...Object.entries({ ...inputs, embeddings }), ...derived]) {
        feeds[name] = new runtime.Tensor(data, dims);
      }
      const results = Object.entries(await session.run(feeds));
      return Object.fromEntries(results.map(([name, { data }]) => [name, data as Float32Array]));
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
