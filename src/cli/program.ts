import { Command } from "commander";
import type { ExtractOptions } from "../extract/options.js";
import type { AnalyzeOptions, ExportOptions, ImportOptions, RunOptions, SamplesOptions } from "../index.js";
import { version } from "../package.js";
import type { Progress } from "../progress.js";
import { assignment, integer, list, repeated } from "./arguments.js";

const DEVICE = ["--device <device>", "auto (the default), cpu, webgpu or cuda"] as const;
const SEED = ["--seed <n>", "the seed of all that is random (default: 0)", integer] as const;

/** Defaults live in the library. Each command loads only its own part of it, which keeps start-up short. */
export function createProgram(progress: Progress): Command {
  const program = new Command("stepscope")
    .description("See what happens inside a language model while it reasons in text and code.")
    .version(version)
    .exitOverride();
  const command = (usage: string, description: string, example: string): Command =>
    program
      .command(usage)
      .description(description)
      .addHelpText("after", `\nExample:\n  stepscope ${example}`);

  command("demo", "Compare SmolLM2-135M with its instruction-tuned version on synthetic traces.", "demo")
    .option("--out <folder>", "where to write (default: outputs/demo)")
    .option(...DEVICE)
    .action(async (options: Omit<RunOptions, "study">) => {
      const { demo } = await import("../study/run.js");
      console.log((await demo(options, progress)).report);
    });

  command(
    "run <study>",
    "Run every stage of a study file, skipping what is already done.",
    "run examples/demo.yaml",
  )
    .option("--out <folder>", "where to write, in place of the study's own")
    .option(...DEVICE)
    .action(async (study: string, options: Omit<RunOptions, "study">) => {
      const { run } = await import("../study/run.js");
      console.log((await run({ ...options, study }, progress)).report);
    });

  command(
    "extract",
    "Take a checkpoint's hidden states at step markers and code tokens into a store.",
    "extract --model smollm2-135m-instruct --data examples/samples.jsonl --out outputs/instruct",
  )
    .requiredOption(
      "--model <model>",
      "a Hugging Face id (with an optional @revision), a folder, or a name from models/",
    )
    .requiredOption("--data <file>", "records as JSON Lines, a JSON array, CSV or Parquet")
    .requiredOption("--out <store>", "the store's folder; an unfinished store is resumed")
    .option("--name <name>", "the checkpoint's name in tables (default: the store's folder name)")
    .option(
      "--field <role=name>",
      "which field holds what, such as response=output.text; repeatable",
      assignment,
    )
    .option("--problems <file>", "problems to join to the records on id")
    .option("--image-root <folder>", "the folder that image paths are relative to")
    .option("--template <file|model>", "a chat template file, or a checkpoint whose template to borrow")
    .option("--sites <list>", "markers, code or both (default: markers,code)", list)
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
    .option("--precision <precision>", "exact, which is float32")
    .option(...SEED)
    .action(async ({ field, ...options }: ExtractOptions & { field?: Record<string, string> }) => {
      const { extract } = await import("../extract/extract.js");
      console.log((await extract({ ...options, fields: field }, progress)).path);
    });

  command(
    "analyze <stores...>",
    "Measure, probe and draw stores. The first is the base that the others are compared with.",
    "analyze outputs/base outputs/instruct --label topic --out outputs/report",
  )
    .requiredOption("--out <folder>", "where to write the report, figures and tables")
    .option("--only <list>", "some of geometry,projections,probes", list)
    .option("--probe <file>", "a probe file, beside the bundled ones; repeatable", repeated)
    .option("--label <column>", "a column to probe for; repeatable", repeated)
    .option("--no-bundled-probes", "run only the probes of --probe and --label")
    .option("--predictions", "also write each probe's folds and predictions")
    .option("--layers <list>", "the layers to analyse (default: all in the store)")
    .option("--figure-layers <list>", "the layers to project (default: four, evenly spread)")
    .option(
      "--min-problems <n>",
      "the fewest problems that a step needs to be drawn as a curve (default: 30)",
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

  command(
    "export <store>",
    "Write a store as files for NumPy and pandas.",
    "export outputs/instruct --out outputs/npy",
  )
    .requiredOption("--out <folder>", "where to write states.npy and its tables")
    .action(async (store: string, options: Omit<ExportOptions, "store">) => {
      const { exportStore } = await import("../store/export.js");
      await exportStore({ ...options, store });
      console.log(options.out);
    });

  command(
    "import",
    "Make a store from states that were computed elsewhere.",
    "import --states outputs/npy/states.npy --rows outputs/npy/rows.jsonl --out outputs/imported",
  )
    .requiredOption("--states <file>", "a .npy file of [rows, layers, hidden]")
    .requiredOption("--rows <file>", "a table with a row for each row of states; only trace is required")
    .requiredOption("--out <store>", "the store's folder")
    .option("--layers <list>", "the layers' numbers (default: those in meta.json, or else counted from 0)")
    .option("--name <name>", "the checkpoint's name in tables (default: the store's folder name)")
    .action(async (options: ImportOptions) => {
      const { importStore } = await import("../store/import.js");
      console.log((await importStore(options)).path);
    });

  command("samples", "Write synthetic geometry traces.", "samples --count 200 --out outputs/samples.jsonl")
    .requiredOption("--out <file>", "the JSON Lines file to write")
    .option("--count <n>", "how many (default: 64)", integer)
    .option(...SEED)
    .action(async (options: SamplesOptions) => {
      const { samples } = await import("../study/samples.js");
      await samples(options);
      console.log(options.out);
    });

  return program;
}
