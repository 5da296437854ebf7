import { availableParallelism } from "node:os";
import { dirname, isAbsolute, relative, sep } from "node:path";
import type { InferenceSession, Tensor } from "onnxruntime-node";
import type { Weights } from "../checkpoint/weights.js";
import type { Graph } from "../graph/builder.js";
import {
  type Backend,
  type CachePort,
  type Device,
  type Feed,
  Network,
  type Pass,
  type StatePort,
} from "../graph/network.js";
import { loadRuntime } from "../graph/runtime.js";

/** Arrays of the host's, or outputs of an earlier run, which may lie on the device. */
export type Inputs = Record<string, ReturnType<Feed> | Tensor>;
export type Outputs = Record<string, Tensor>;

export interface LoadedGraph {
  run(inputs: Inputs): Promise<Outputs>;
  release(): Promise<void>;
}

/** A network that is loaded on a device. */
export interface Engine {
  ports: CachePort[];
  states: StatePort[];
  /** `inputs` are those that the graph does not derive from the pass. */
  run(pass: Pass, inputs: Inputs): Promise<Outputs>;
  release(): Promise<void>;
}

/** The runtime's Node binding copies every other device's outputs to the host. */
export function keepsOutputs(device: Device): boolean {
  return device === "webgpu";
}

/** An output that lies on the host. */
export function floatsOf({ data }: Tensor): Float32Array {
  return data as Float32Array;
}

export async function openEngine(
  weights: Weights,
  backend: Backend,
  build: (net: Network) => void,
): Promise<Engine> {
  const net = new Network(backend, (...wanted) => weights.parameter(...wanted), commonFolder(weights.files));
  build(net);
  const { ports, states, feeds } = net;
  const graph = await loadGraph(
    net,
    backend.device,
    [...ports, ...states].map(({ output }) => output),
  );
  return {
    ports,
    states,
    run: (pass, inputs) =>
      graph.run({ ...inputs, ...Object.fromEntries([...feeds].map(([name, feed]) => [name, feed(pass)])) }),
    release: () => graph.release(),
  };
}

/** The outputs in `kept` stay on a device that `keepsOutputs`, and whoever takes them must dispose of them. */
export async function loadGraph(
  graph: Graph,
  device: Device,
  kept: readonly string[] = [],
): Promise<LoadedGraph> {
  const runtime = await loadRuntime();
  const options: InferenceSession.SessionOptions = {
    executionProviders: [device],
    // The runtime would count the machine's cores, not those that a scheduler has given this process.
    intraOpNumThreads: availableParallelism(),
    // Shapes change from pass to pass, so a memory plan would seldom be used twice.
    enableMemPattern: false,
    logSeverityLevel: 4,
    extra: {
      session: {
        model_external_initializers_file_folder_path: graph.folder,
        // Idle threads would spin, and take the cores from the host's own work and from a second session.
        force_spinning_stop: "1",
      },
      // A weight over the default of 1 GiB, as a large head is, would be cast and transposed again in every pass.
      optimization: { constant_folding_max_output_size_in_bytes: String(2 ** 36) },
    },
  };
  if (keepsOutputs(device) && kept.length > 0)
    options.preferredOutputLocation = Object.fromEntries(kept.map((name) => [name, "gpu-buffer"]));
  const session = await runtime.InferenceSession.create(graph.encode(), options);
  const asTensor = (input: Inputs[string]): Tensor =>
    "location" in input ? input : new runtime.Tensor(input.data, input.dims);
  return {
    run: (inputs) =>
      session.run(Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, asTensor(input)]))),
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
