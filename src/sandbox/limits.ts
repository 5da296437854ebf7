import type { z } from "zod";
import type { sandboxOptionsSchema } from "./options.js";

const KIB = 2 ** 10;
const MIB = 2 ** 20;

/** As python/worker/limits.py reads them. */
export interface Limits {
  seconds: number;
  /** How long an interrupted block has to end before its process is killed. */
  grace_seconds: number;
  memory_bytes: number;
  output_bytes: number;
  scratch_bytes: number;
  scratch_files: number;
  figures: number;
  /** A block's value, error and figures together, as JSON. */
  reply_bytes: number;
}

export const LIMIT_NAMES = ["time", "memory", "output", "scratch", "reply"] as const;
export type LimitName = (typeof LIMIT_NAMES)[number];

export function limitsOf({
  timeout,
  memory,
  output,
  scratch,
}: z.output<typeof sandboxOptionsSchema>): Limits {
  return {
    seconds: timeout,
    grace_seconds: 1,
    memory_bytes: memory * MIB,
    output_bytes: output * KIB,
    scratch_bytes: scratch * MIB,
    scratch_files: 1000,
    figures: 32,
    reply_bytes: 32 * MIB,
  };
}

/** The error of a block that met a limit. */
export function describeLimit(name: LimitName, limits: Limits): string {
  switch (name) {
    case "time":
      return `TimeoutError: the block ran for more than ${limits.seconds} s (--timeout)`;
    case "memory":
      return `MemoryError: the trace needed more than ${limits.memory_bytes / MIB} MiB (--memory)`;
    case "output":
      return `OutputError: the block printed more than ${limits.output_bytes / KIB} KiB (--output)`;
    case "scratch":
      return `ScratchError: the trace wrote ${limits.scratch_bytes / MIB} MiB (--scratch) or ${limits.scratch_files} files`;
    case "reply":
      return `OutputError: the block's value and figures came to more than ${limits.reply_bytes / MIB} MiB`;
  }
}
