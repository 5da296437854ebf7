import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import type { Progress } from "../src/index.js";
import { packagePath } from "../src/package.js";

export const folder = mkdtempSync(join(tmpdir(), "stepscope-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
export const at = (name: string): string => join(folder, name);

/** A checkpoint to time, its name in the table, and where each side runs it. */
export interface Subject {
  model: string;
  title: string;
  device: "cpu" | "webgpu" | "cuda";
  /** In PyTorch's words. */
  peerDevice: string;
}

/** Returns the seconds that the command took. */
export function stepscope(...args: string[]): number {
  const started = performance.now();
  execFileSync(process.execPath, [packagePath("dist/cli.js"), ...args], { stdio: "pipe" });
  return (performance.now() - started) / 1000;
}

/** A peer says when it finished, since it then goes on to compare results. */
export function peer<Result>(script: string, ...args: string[]): Result & { seconds: number } {
  const started = Date.now() / 1000;
  const threads = String(availableParallelism());
  const env: NodeJS.ProcessEnv = { ...process.env, HF_HUB_OFFLINE: "1", OMP_NUM_THREADS: threads };
  // joblib would give each of its workers that many threads.
  if (script === "peer_analyze.py") delete env.OMP_NUM_THREADS;
  const python = packagePath(".venv/bin/python");
  const output = execFileSync(python, [packagePath(`bench/${script}`), ...args], { env, stdio: "pipe" });
  const result = JSON.parse(output.toString());
  return { ...result, seconds: result.finished - started };
}

export function report(work: string, ours: number, theirs: number, remark = ""): void {
  console.log(
    `| ${work} | ${ours.toFixed(1)} s | ${theirs.toFixed(1)} s | ${(theirs / ours).toFixed(2)}× | ${remark} |`,
  );
}

/** The seconds that a library call takes from the start of its last task, when the model is loaded. */
export async function loopOf(call: (progress: Progress) => Promise<unknown>): Promise<number> {
  let started = NaN;
  await call({
    note: () => undefined,
    task: () => {
      started = performance.now();
      return () => undefined;
    },
  });
  return (performance.now() - started) / 1000;
}
