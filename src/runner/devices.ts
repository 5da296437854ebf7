import { InputError, messageOf } from "../errors.js";
import { Graph } from "../graph/builder.js";
import type { Backend, Device } from "../graph/network.js";
import type { Progress } from "../progress.js";
import { loadGraph } from "./engine.js";
import { type Proof, toleranceOf } from "./proof.js";
import { mayHaveGpu, usesSoftwareVulkan } from "./vulkan.js";

export const DEVICE_CHOICES = ["auto", "cpu", "webgpu", "cuda"] as const;
export type DeviceChoice = (typeof DEVICE_CHOICES)[number];

export type Gpu = Exclude<Device, "cpu">;

const ADVICE: Record<Gpu, string> = {
  cuda: 'It needs an NVIDIA card, CUDA, cuDNN and ONNX Runtime\'s CUDA provider; "stepscope doctor" says how to get it.',
  webgpu: "It needs a GPU with a Vulkan, Metal or D3D12 driver.",
};

/**
 * The first of CUDA, WebGPU and the CPU that is present and passes the proof.
 * A device that is asked for by name is used or is an error.
 */
export async function chooseBackend(
  choice: DeviceChoice,
  proof: Proof,
  progress: Progress,
): Promise<Backend> {
  const automatic: Gpu[] = mayHaveGpu() ? ["cuda", "webgpu"] : [];
  const candidates = choice === "auto" ? automatic : choice === "cpu" ? [] : [choice];

  for (const device of candidates) {
    const found = await detect(device);
    let fault: string;
    if (found.kind === "missing") {
      fault = `is not available (${found.reason}). ${ADVICE[device]}`;
    } else if (found.kind === "software" && choice === "auto") {
      fault = "has only a software Vulkan driver, which is slower than the CPU.";
    } else {
      const name = found.kind === "software" ? `${device} (a software driver)` : device;
      const backend = await provenBackend(device, name, proof, progress);
      if (backend) return backend;
      fault = "does not give the CPU's numbers for this checkpoint.";
    }
    if (choice !== "auto") throw new InputError(`The device ${device} ${fault} Use --device cpu or auto.`);
    progress.note(`Passing over ${device}: it ${fault}`);
  }
  progress.note(`Device: cpu${choice === "auto" ? " (no usable GPU)" : ""}.`);
  return proof.backends("cpu")[0];
}

/** The fastest way in which a device passes the proof, if any. */
export async function provenBackend(
  device: Gpu,
  name: string,
  proof: Proof,
  progress: Progress,
): Promise<Backend | undefined> {
  for (const backend of proof.backends(device)) {
    const way = `${backend.attention} attention${backend.half ? " and float16 products" : ""}`;
    const outcome = await proof.attempt(backend);
    const summary =
      typeof outcome === "number" ? `differs from the CPU by ${outcome.toExponential(1)}` : outcome;
    if (typeof outcome === "number" && outcome <= toleranceOf(backend)) {
      progress.note(`Device: ${name}, with ${way}, which ${summary}.`);
      return backend;
    }
    progress.note(`On ${device}, the run with ${way} ${summary}, so that is not used.`);
  }
  return undefined;
}

export type Detection = { kind: "hardware" | "software" } | { kind: "missing"; reason: string };

export async function detect(device: Gpu): Promise<Detection> {
  const graph = new Graph();
  graph.output("y", graph.op("Relu", [graph.input("x", "float32", [1])]));
  try {
    const session = await loadGraph(graph, device);
    const software = device === "webgpu" && usesSoftwareVulkan();
    await session.release();
    return { kind: software ? "software" : "hardware" };
  } catch (error) {
    // The runtime's messages begin with a C++ location and end with the cause.
    return { kind: "missing", reason: messageOf(error).trim().split(": ").at(-1) ?? "" };
  }
}
