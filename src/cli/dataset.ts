import type { Command } from "commander";
import type { ExportDatasetOptions } from "../dataset/export.js";
import type { BuildDatasetOptions } from "../dataset/options.js";
import type { Progress } from "../progress.js";
import { decimal, integer, readingOptions, SEED, withFields } from "./arguments.js";
import { modelOptions } from "./generate.js";

export function defineBuildDataset(command: Command, progress: Progress): void {
  command
    .requiredOption("--recipe <name>", "geomathcode or self-dual")
    .requiredOption(
      "--data <files...>",
      "problems with reference answers, as JSON Lines, a JSON array, CSV or Parquet",
    )
    .requiredOption(
      "--model <model>",
      "the generator: a checkpoint, or with --endpoint the server's name for its model",
    )
    .requiredOption(
      "--judge <model@url|file.yaml>",
      "who scores the solutions, behind an OpenAI-compatible server",
    )
    .requiredOption("--out <folder>", "where to write; an unfinished run is resumed");
  readingOptions(command)
    .option("--pool <n>", "try only this many problems, drawn by topic (default: all)", integer)
    .option("--rounds <n>", "the most solutions to one problem (default: 3)", integer)
    .option("--by <column>", "the column of topics (default: topic, knowledge or the like)")
    .option("--prompt <file>", "your own prompt for the generator, with {question} where the problem goes")
    .option("--system <text>", "a system message for the generator")
    .option("--max-tokens <n>", "the most tokens in one call (default: 8192)", integer)
    .option("--temperature <t>", "the generator's (default: 0.7)", decimal)
    .option("--top-p <p>", "sample from the likeliest tokens that hold this share (default: 1)", decimal)
    .option("--code-timeout <seconds>", "the most time for a block of code (default: 10)", decimal)
    .option(...SEED)
    .optionsGroup("For geomathcode:")
    .option("--test-share <share>", "the test set's share of the kept problems (default: 1 in 11)", decimal)
    .option("--no-balance", "keep all, and not as many problems with a diagram as without")
    .optionsGroup("For self-dual:")
    .option("--no-tool", "run no program, so that the generator sees no output");
  modelOptions(command).action(async (options: BuildDatasetOptions) => {
    const { buildDataset } = await import("../dataset/build.js");
    // Commander sets a --no- option to true where it is not given.
    const { sets } = await buildDataset(
      { ...withFields(options), balance: options.balance && undefined },
      progress,
    );
    console.log(Object.values(sets).join("\n"));
  });
}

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
    .option("--thinking", "for GRPO, tell the reward that the model's chat template opens <think>")
    .action(async (options: ExportDatasetOptions) => {
      const { exportDataset } = await import("../dataset/export.js");
      const { sft, grpo } = await exportDataset(withFields(options), progress);
      for (const set of [sft, grpo]) if (set) console.log(set.path);
    });
}
