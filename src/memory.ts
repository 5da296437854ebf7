import { totalmem } from "node:os";

/** The machine's memory in bytes, or this process's share of it under a scheduler or in a container. */
export function usableMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}
