import { type Command, Option } from "commander";
import type { Progress } from "../progress.js";
import type { PartOptions } from "../study/part.js";
import { DEVICE, list, SHARD } from "./arguments.js";

type Options = Omit<PartOptions, "study" | "only"> & { only?: PartOptions["only"]; slurm?: true };

export function defineRun(command: Command, progress: Progress): void {
  command
    .option("--out <folder>", "where to write, in place of the study's own")
    .option(...DEVICE)
    .addOption(new Option("--slurm", "submit what is missing as Slurm jobs").conflicts(["only", "shard"]))
    .option("--only <stages>", "run just these of train, generate, execute and extract", list)
    .option(...SHARD)
    .action(async (study: string, { slurm, only, shard, ...options }: Options) => {
      if (slurm) {
        const { submit } = await import("../study/submit.js");
        const { jobs, logs } = await submit({ ...options, study }, progress);
        for (const { id, title, shares } of jobs)
          progress.note(`Job ${id}: ${title}${shares ? `, shares ${shares.join(", ")}` : ""}.`);
        progress.note(`Logs go to ${logs}. If a job fails, run this again. The last job writes the report:`);
        console.log(jobs[jobs.length - 1].id);
      } else if (only !== undefined || shard !== undefined) {
        const { runPart } = await import("../study/part.js");
        await runPart(
          { ...options, study, only: only ?? ["train", "generate", "execute", "extract"], shard },
          progress,
        );
      } else {
        const { run } = await import("../study/run.js");
        console.log((await run({ ...options, study }, progress)).report);
      }
    });
}
