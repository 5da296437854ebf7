import type { Command } from "commander";
import type { ExportDatasetOptions } from "../dataset/export.js";
import type { Progress } from "../progress.js";
import { readingOptions, withFields } from "./arguments.js";

export function defineExportDataset(command: Command, progress: Progress): void {
  command
    .requiredOption("--data <file>", "records as JSON Lines, a JSON array, CSV or Parquet")
    .requiredOption("--format <name>", "llamafactory, trl or verl")
    .requiredOption("--out <folder>", "where to write; the folder can be moved to another machine");
  readingOptions(command)
    .option("--use <use>", "for trl, only sft or only grpo (default: both, where the records allow)")
    .option(
      "--prompt <file>",
      "a prompt with {question} where the problem goes, in place of each record's own",
    )
    .option("--system <text>", "a system message")
    .option("--no-images", "leave the images out, for a model that reads only text")
    .action(async (options: ExportDatasetOptions) => {
      const { exportDataset } = await import("../dataset/export.js");
      const { sft, grpo } = await exportDataset(withFields(options), progress);
      for (const set of [sft, grpo]) if (set) console.log(set.path);
    });
}
