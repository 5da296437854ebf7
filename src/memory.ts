import { totalmem } from "node:os";

/** The machine's memory in bytes, or this process's share of it under a scheduler or in a container. */
export function usableMemory(): number {
  // Slurm may enforce its limit by watching the process, with no control group for Node to see.
  const { SLURM_MEM_PER_NODE: whole, SLURM_MEM_PER_CPU: each, SLURM_CPUS_ON_NODE: cores } = process.env;
  const granted = 2 ** 20 * (Number(whole) || Number(each) * Number(cores));
  return Math.min(totalmem(), process.constrainedMemory() || Infinity, granted || Infinity);
}
