import type { Command } from "commander";
import type { AnalyzeOptions } from "../index.js";
import type { Progress } from "../progress.js";
import { integer, list, repeated, SEED } from "./arguments.js";

export function defineAnalyze(command: Command, progress: Progress): void {
  command
    .requiredOption("--out <folder>", "where to write the report, figures and tables")
    .option("--only <list>", "some of geometry,projections,probes,claims", list)
    .option("--no-controls", "only the paper's measures: no controls, intervals or claims")
    .option("--probe <file>", "a probe file, beside the bundled ones; repeatable", repeated)
    .option("--label <column>", "a column to probe for; repeatable", repeated)
    .option("--no-bundled-probes", "run only the probes of --probe and --label")
    .option("--predictions", "also write each probe's folds and predictions")
    .option("--layers <list>", "the layers to analyse (default: all in the store)")
    .option("--figure-layers <list>", "the layers to project (default: four, evenly spread)")
    .option(
      "--min-problems <n>",
      "the fewest problems that a step needs to be drawn or to count in a claim (default: 30)",
      integer,
    )
    .option("--max-rows <n>", "the most rows in one probe or projection (default: 4000)", integer)
    .option("--names <list>", "the checkpoints' names, in place of those in the stores", list)
    .option("--title <title>", "the report's title")
    .option("--workers <n>", "the most threads (default: one a core)", integer)
    .option(...SEED)
    .action(
      async (
        stores: string[],
        { probe, label, ...options }: AnalyzeOptions & { probe?: string[]; label?: string[] },
      ) => {
        const { analyze } = await import("../study/analyze.js");
        console.log((await analyze({ ...options, stores, probes: probe, labels: label }, progress)).report);
      },
    );
}
