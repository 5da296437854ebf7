import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packagePath } from "../../src/package.js";
import { silent } from "../../src/progress.js";
import { openTrainerEnvironment } from "../../src/train/environment.js";

/** Runs Python in the trainers' environment, and reads the last line that it prints as JSON. */
export async function python(args: string[], more: NodeJS.ProcessEnv = {}) {
  const { python, variables } = await openTrainerEnvironment(silent);
  const options = { env: { ...variables, ...more }, cwd: packagePath("python/trainers"), maxBuffer: 2 ** 28 };
  const { stdout } = await promisify(execFile)(python, args, options);
  return JSON.parse(stdout.trim().split("\n").at(-1)!);
}

export const peer = (script: string, ...args: string[]) =>
  python([packagePath(`test/trainers/${script}`), ...args]);

/** With threads, torch spends most of its time on these tiny models waiting for them. */
process.env.OMP_NUM_THREADS = "1";

export const EXACT = { device: "cpu", precision: "fp32" } as const;
