import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { codeOf, InputError } from "../errors.js";
import { shellWord } from "./shell.js";

export interface SlurmJob {
  /** Names its logs. */
  title: string;
  command: readonly string[];
  /** For an array of `count` shares, the ones to run. Each task gets `--shard i/count`. */
  shares?: { wanted: readonly number[]; count: number };
  /** More arguments for sbatch. */
  options: readonly string[];
}

/** The ids of the user's jobs of this name that wait or run. */
export async function activeJobs(name: string): Promise<string[]> {
  const states = "PENDING,CONFIGURING,RUNNING,SUSPENDED";
  const ids = await slurm("squeue", [
    "--me",
    "--noheader",
    `--name=${name}`,
    `--states=${states}`,
    "--format=%F",
  ]);
  return [...new Set(ids.split(/\s+/).filter(Boolean))];
}

/** Each job starts once the one before has succeeded. If one cannot be submitted, none stays. Returns their ids. */
export async function submitChain(jobs: readonly SlurmJob[], name: string, logs: string): Promise<string[]> {
  const ids: string[] = [];
  try {
    for (const { title, command, shares, options } of jobs) {
      const shard = shares ? ` --shard "$SLURM_ARRAY_TASK_ID/${shares.count}"` : "";
      const previous = ids.at(-1);
      const printed = await slurm("sbatch", [
        ...options,
        "--parsable",
        `--job-name=${name}`,
        `--output=${join(logs.replaceAll("%", "%%"), `${title}-${shares ? "%A-%a" : "%j"}.log`)}`,
        ...(shares ? [`--array=${shares.wanted.join()}`] : []),
        // Otherwise a job whose dependency failed would wait for ever.
        ...(previous === undefined ? [] : [`--dependency=afterok:${previous}`, "--kill-on-invalid-dep=yes"]),
        `--wrap=exec ${command.map(shellWord).join(" ")}${shard}`,
      ]);
      // The id may be followed by a cluster's name, and a site's filters may print before it.
      const id = /^\d+(?=;|$)/m.exec(printed)?.[0];
      if (id === undefined) throw new InputError(`sbatch gave no job id: ${printed.trim()}`);
      ids.push(id);
    }
    return ids;
  } catch (error) {
    if (ids.length > 0) await slurm("scancel", ids);
    throw error;
  }
}

async function slurm(program: string, args: readonly string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args)).stdout;
  } catch (error) {
    throw new InputError(
      codeOf(error) === "ENOENT"
        ? `${program} is not on the path. Use --slurm where you submit jobs, or run the study without it.`
        : `${program} failed: ${(error as { stderr: string }).stderr.trim()}`,
    );
  }
}
