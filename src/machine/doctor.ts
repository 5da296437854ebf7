import { existsSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { createRequire } from "node:module";
import { availableParallelism, cpus } from "node:os";
import { dirname, join } from "node:path";
import { cacheFolder } from "../cache.js";
import { hubSettings } from "../checkpoint/hub-settings.js";
import { InputError } from "../errors.js";
import { usableMemory } from "../memory.js";
import { version } from "../package.js";
import { byteSize, counted } from "../progress.js";
import { detect, type Gpu } from "../runner/devices.js";
import { findCard, WEIGHTS_SHARE } from "../runner/room.js";
import { openIsolation } from "../sandbox/isolation.js";
import { findPython } from "../sandbox/python.js";
import { shellWord } from "./shell.js";

export interface Finding {
  topic: string;
  /** False where Stepscope has to do without it. */
  usable: boolean;
  text: string;
}

/** What this machine has for Stepscope, and how to get what it lacks. It downloads and writes nothing. */
export async function doctor(): Promise<Finding[]> {
  const { cache, offline, accessToken } = await hubSettings();
  const [memory, card] = [usableMemory(), await findCard()];
  const fact = (topic: string, text: string): Finding => ({ topic, usable: true, text });
  const parameters = ((WEIGHTS_SHARE * memory) / 4e9).toFixed(1);
  return [
    fact("Stepscope", `${version} on Node ${process.versions.node}, ${process.platform} ${process.arch}`),
    fact("cpu", `${counted(availableParallelism(), "core")} of ${cpus().at(0)?.model ?? "an unknown kind"}`),
    await gpu("cuda", cudaAdvice(card !== undefined)),
    await gpu("webgpu", "It needs a GPU with a Vulkan, Metal or D3D12 driver; on Linux, also libvulkan1."),
    ...(card ? [fact("Card", `${card.name}, driver ${card.driver}, ${byteSize(card.free)} free`)] : []),
    fact(
      "Memory",
      `${byteSize(memory)}. Above ${parameters} billion parameters, extract runs a block at a time.`,
    ),
    await attempt("Sandbox", async () => {
      await openIsolation();
      return process.platform === "linux" ? "bubblewrap works" : "Seatbelt, which is untested";
    }),
    await attempt("Python", async () => (await findPython()).executable),
    fact(
      "Models",
      `${await folder(cache)}; ${offline ? "offline" : "online"}, ${accessToken ? "with" : "without"} a token`,
    ),
    fact("Cache", await folder(cacheFolder())),
  ];
}

async function gpu(device: Gpu, advice: string): Promise<Finding> {
  const found = await detect(device);
  const text = {
    hardware: "found; it is checked against the CPU before each run",
    software: `only a software driver, which auto passes over. ${advice}`,
    missing: `not available. ${advice}`,
  }[found.kind];
  return {
    topic: device,
    usable: found.kind === "hardware",
    text: found.kind === "missing" ? `${text}\nThe runtime said: ${found.reason}` : text,
  };
}

function cudaAdvice(hasCard: boolean): string {
  if (process.platform !== "linux" || process.arch !== "x64")
    return "ONNX Runtime has it for Linux x64 only; use webgpu.";
  const runtime = dirname(createRequire(import.meta.url).resolve("onnxruntime-node/package.json"));
  const needs = `It needs an NVIDIA card (nvidia-smi finds ${hasCard ? "one" : "none"}), CUDA and cuDNN on the library path`;
  const provider = join(runtime, "bin/napi-v6/linux/x64/libonnxruntime_providers_cuda.so");
  return existsSync(provider)
    ? `${needs}. This shows the versions that it wants:\n  ldd ${shellWord(provider)}`
    : `${needs}, and ONNX Runtime's provider, which this downloads from NuGet:\n` +
        `  node ${shellWord(join(runtime, "script/install.js"))} --onnxruntime-node-install=cuda12`;
}

async function attempt(topic: string, describe: () => Promise<string>): Promise<Finding> {
  try {
    return { topic, usable: true, text: await describe() };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { topic, usable: false, text: error.message };
  }
}

async function folder(path: string): Promise<string> {
  let nearest = path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const { bavail, bsize } = await statfs(nearest);
  return `${path}, ${byteSize(bavail * bsize)} free`;
}
