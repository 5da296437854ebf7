import type { Command } from "commander";
import type { ExtractOptions } from "../extract/options.js";
import type { Progress } from "../progress.js";
import {
  checkpointOptions,
  decimal,
  DEVICE,
  integer,
  list,
  readingOptions,
  repeated,
  SEED,
  SHARD,
  withFields,
} from "./arguments.js";

export function defineExtract(command: Command, progress: Progress): void {
  command
    .requiredOption(
      "--model <model>",
      "a Hugging Face id (with an optional @revision), a folder, or a name from models/",
    )
    .requiredOption("--data <file>", "records as JSON Lines, a JSON array, CSV or Parquet")
    .requiredOption("--out <store>", "the store's folder; an unfinished store is resumed");
  checkpointOptions(readingOptions(command))
    .option(
      "--labels <file>",
      "a table of more labels with a trace column, such as scores.jsonl; repeatable",
      repeated,
    )
    .option("--name <name>", "the checkpoint's name in tables (default: the store's folder name)")
    .option(
      "--executed <folder>",
      "what execute wrote for these records, for the figures that their code drew",
    )
    .option("--sites <list>", "any of markers, code, pooled and sections (default: markers,code)", list)
    .option("--layers <list>", "such as 0,10,20-24, where 0 is the embedding (default: all)")
    .option(
      "--anchor <anchor>",
      "marker for a marker's own token (the default), or before for the one before it",
    )
    .option("--step-pattern <regex>", "your own step marker; its first group, or else the match, is the site")
    .option("--code-pattern <regex>", "your own code marker, likewise")
    .option("--code-steps <steps>", "take code tokens from the middle code step (the default) or from all")
    .option("--code-tokens <n>", "the most code tokens to keep (default: 4000)", integer)
    .option("--matched-tokens <n>", "the most matched tokens to keep (default: 2000)", integer)
    .option("--no-final-norm", "keep the last layer raw")
    .option(...DEVICE)
    .option(
      "--precision <precision>",
      "exact (the default) for float32, or fast for float16 products on a GPU",
    )
    .option("--memory <GB>", "the device's memory, where it is less than doctor shows", decimal)
    .option(...SHARD)
    .option(...SEED)
    .action(async (options: ExtractOptions) => {
      const { extract } = await import("../extract/extract.js");
      console.log((await extract(withFields(options), progress)).path);
    });
}
