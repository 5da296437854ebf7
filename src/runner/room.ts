import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Backend, Device } from "../graph/network.js";
import { usableMemory } from "../memory.js";
import { type Model, tensorsOf } from "./model.js";

/** An NVIDIA card. ONNX Runtime tells nothing of a device's memory, and other makers' cards have no common tool. */
export interface Card {
  name: string;
  driver: string;
  /** In bytes. */
  free: number;
}

/** The card that CUDA takes, if nvidia-smi knows of one. */
export async function findCard(): Promise<Card | undefined> {
  const id = process.env.CUDA_VISIBLE_DEVICES?.split(",")[0] ?? "0";
  const query = [
    `--id=${id}`,
    "--query-gpu=name,driver_version,memory.free",
    "--format=csv,noheader,nounits",
  ];
  const { stdout } = await promisify(execFile)("nvidia-smi", query, { timeout: 20_000 }).catch(() => ({
    stdout: "",
  }));
  const [, name, driver, mebibytes] = /^(.+), (.+), (\d+)\s*$/.exec(stdout) ?? [];
  return name ? { name, driver, free: Number(mebibytes) * 2 ** 20 } : undefined;
}

/** The bytes that a device has to work in. A GPU of unknown size is taken to share the host's memory. */
export async function deviceMemory(device: Device): Promise<number> {
  return (device === "cpu" ? undefined : (await findCard())?.free) ?? usableMemory();
}

/** What some blocks take in float32, with the vision tower if there are `images`. */
export function weightBytes(
  { architecture, weights }: Model,
  blocks: Iterable<number>,
  images: boolean,
): number {
  const sizes = tensorsOf(weights, (net) => {
    for (const index of blocks) architecture.block(net, "x", index);
    if (images) architecture.vision?.encode(net, "x");
  });
  return 4 * [...sizes.values()].reduce((a, b) => a + b, 0);
}

/** The share of memory that weights may take. The rest is for loading them, activations and other programs. */
export const WEIGHTS_SHARE = 0.6;

/** `bytes` are in float32, in which weights pass through the host whatever the device makes of them. */
export function weightsFit(bytes: number, { half }: Backend, memory: number): boolean {
  return bytes <= WEIGHTS_SHARE * Math.min(usableMemory(), half ? 2 * memory : memory);
}
