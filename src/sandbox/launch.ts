import type { Environment } from "./environment.js";
import type { Limits } from "./limits.js";

/** A command that starts one worker in isolation. */
export interface Launch {
  command: string;
  args: string[];
  /** Called once the worker has ended. */
  clean?: () => Promise<void>;
}

export type Isolation = (environment: Environment, limits: Limits) => Launch | Promise<Launch>;

/** Paths as the worker sees them. */
interface Layout {
  packages: string;
  /** The folder that holds the `worker` package. */
  code: string;
  scratch: string;
}

/** All of a worker's environment variables, but for those that its isolation needs. */
export function workerVariables({ packages, code, scratch }: Layout): Record<string, string> {
  return {
    HOME: scratch,
    TMPDIR: scratch,
    TZ: "UTC",
    PYTHONPATH: `${code}:${packages}`,
    PYTHONHASHSEED: "0",
    PYTHONUTF8: "1",
    MPLBACKEND: "agg",
    // Traces run side by side, and none may start a thread.
    OMP_NUM_THREADS: "1",
    OPENBLAS_NUM_THREADS: "1",
    VECLIB_MAXIMUM_THREADS: "1",
  };
}

/** -S hides the packages that are installed beside the interpreter, and -B writes no bytecode. */
export function workerArguments(limits: Limits): string[] {
  return ["-S", "-B", "-m", "worker", JSON.stringify(limits)];
}
