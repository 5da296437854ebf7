import type { Command } from "commander";
import type { Progress } from "../progress.js";
import type { ExecuteOptions } from "../sandbox/options.js";
import { decimal, integer, readingOptions, withFields } from "./arguments.js";

export function defineExecute(command: Command, progress: Progress): void {
  command
    .requiredOption("--data <file>", "records as JSON Lines, a JSON array, CSV or Parquet")
    .requiredOption(
      "--out <folder>",
      "where to write results.jsonl and images; an unfinished run is resumed",
    );
  readingOptions(command)
    .option("--result <variable>", "the variable that holds a block's value (default: its last expression)")
    .option("--timeout <seconds>", "the most time for a block (default: 10)", decimal)
    .option("--memory <MiB>", "the most memory for a trace (default: 2048)", integer)
    .option("--output <KiB>", "the most that a block may print (default: 256)", integer)
    .option("--scratch <MiB>", "the size of a trace's scratch folder (default: 64)", integer)
    .option("--workers <n>", "how many traces run at once (default: one a core)", integer)
    .action(async (options: ExecuteOptions) => {
      const { execute } = await import("../sandbox/execute.js");
      console.log((await execute(withFields(options), progress)).path);
    });
}
