import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Environment } from "../../src/sandbox/environment.js";

/** Runs trusted code in a process of its own with no sandbox, on the sandbox's interpreter and packages. */
export async function runPlainly({ python, packages }: Environment, source: string, cwd: string) {
  const env = { ...process.env, PYTHONPATH: packages, MPLBACKEND: "agg", OPENBLAS_NUM_THREADS: "1" };
  try {
    const { stdout } = await promisify(execFile)(python.executable, ["-c", source], { cwd, env });
    return { stdout, error: null };
  } catch (failure) {
    const { stdout, stderr } = failure as { stdout: string; stderr: string };
    return { stdout, error: stderr.trim().split("\n").at(-1)! };
  }
}
