import { availableParallelism } from "node:os";
import { dirname, isAbsolute, relative, sep } from "node:path";
import type { Tensor } from "onnxruntime-node";
import type { Weights } from "../checkpoint/weights.js";
import {
  type AttentionKind,
  type CachePort,
  type Feed,
  Network,
  type Pass,
  type StatePort,
} from "../graph/network.js";
import { loadRuntime } from "../graph/runtime.js";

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
  states: StatePort[];
  /** `inputs` are those that the graph does not derive from the pass. Returns the outputs by name. */
  run(pass: Pass, inputs: Inputs): Promise<Record<string, Float32Array>>;
  release(): Promise<void>;
}

export async function openEngine(
  weights: Weights,
  backend: Backend,
  build: (net: Network) => void,
): Promise<Engine> {
  const folder = commonFolder(weights.files);
  const net = new Network(backend.attention, (...wanted) => weights.parameter(...wanted), folder);
  build(net);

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
    states: net.states,
    async run(pass, inputs) {
      const derived = [...net.feeds].map(([name, feed]) => [name, feed(pass)] as const);
      const feeds: Record<string, Tensor> = {};
      for (const [name, { data, dims }] of [...Object.entries(inputs), ...derived]) {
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
