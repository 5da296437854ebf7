import type { Command } from "commander";
import type { Progress } from "../progress.js";
import type { ExecuteOptions } from "../sandbox/options.js";
import { assignment, integer } from "./arguments.js";

export function defineExecute(command: Command, progress: Progress): void {
  command
    .requiredOption("--data <file>", "records as JSON Lines, a JSON array, CSV or Parquet")
    .requiredOption("--out <folder>", "where to write results.jsonl and images; an unfinished run is resumed")
    .option("--result <variable>", "the variable that holds a block's value (default: its last expression)")
    .option("--field <role=name>", "which field holds what, such as code=program; repeatable", assignment)
    .option("--problems <file>", "problems to join to the records on id")
    .option("--image-root <folder>", "the folder that image paths are relative to")
    .option("--timeout <seconds>", "the most time for a block (default: 10)", Number)
    .option("--memory <MiB>", "the most memory for a trace (default: 2048)", integer)
    .option("--output <KiB>", "the most that a block may print (default: 256)", integer)
    .option("--scratch <MiB>", "the size of a trace's scratch folder (default: 64)", integer)
    .option("--workers <n>", "how many traces run at once (default: one a core)", integer)
    .action(async ({ field, ...options }: ExecuteOptions & { field?: Record<string, string> }) => {
      const { execute } = await import("../sandbox/execute.js");
      console.log((await execute({ ...options, fields: field }, progress)).path);
    });
}
