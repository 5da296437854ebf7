import { Command } from "commander";
import type { ExportOptions, ImportOptions, RunOptions, SamplesOptions, ViewOptions } from "../index.js";
import { version } from "../package.js";
import type { Progress } from "../progress.js";
import { defineAnalyze } from "./analyze.js";
import { DEVICE, integer, SEED } from "./arguments.js";
import { defineBuildDataset, defineExportDataset } from "./dataset.js";
import { defineEvaluate } from "./evaluate.js";
import { defineExecute } from "./execute.js";
import { defineExtract } from "./extract.js";
import { defineGenerate } from "./generate.js";
import { defineReward } from "./reward.js";
import { defineRun } from "./run.js";
import { defineTrain } from "./train.js";

/** Defaults live in the library. Each command loads only its own part of it, which keeps start-up short. */
export function createProgram(progress: Progress): Command {
  const program = new Command("stepscope")
    .description("See what happens inside a language model while it reasons in text and code.")
    .version(version)
    .exitOverride();
  const command = (usage: string, description: string, example: string, parent = program): Command =>
    parent.command(usage).description(description).addHelpText("after", `\nExample:\n  stepscope ${example}`);

  command("demo", "Compare SmolLM2-135M with its instruction-tuned version on synthetic traces.", "demo")
    .option("--out <folder>", "where to write (default: outputs/demo)")
    .option(...DEVICE)
    .action(async (options: Omit<RunOptions, "study">) => {
      const { demo } = await import("../study/run.js");
      console.log((await demo(options, progress)).report);
    });

  defineRun(
    command(
      "run <study>",
      "Run every stage of a study file, skipping what is already done.",
      "run examples/demo.yaml",
    ),
    progress,
  );

  defineGenerate(
    command(
      "generate",
      "Have a checkpoint or an endpoint solve problems.",
      "generate --model smollm2-135m-instruct --data examples/samples.jsonl --max-tokens 200 --out outputs/traces.jsonl",
    ),
    progress,
  );

  defineExecute(
    command(
      "execute",
      "Run each trace's Python blocks in a sandbox.",
      "execute --data examples/samples.jsonl --out outputs/executed",
    ),
    progress,
  );

  defineEvaluate(
    command(
      "evaluate",
      "Grade final answers, and count the code that runs.",
      "evaluate --data examples/samples.jsonl --executed outputs/executed --out outputs/scores",
    ),
    progress,
  );

  defineExtract(
    command(
      "extract",
      "Take a checkpoint's hidden states at step markers and code tokens into a store.",
      "extract --model smollm2-135m-instruct --data examples/samples.jsonl --out outputs/instruct",
    ),
    progress,
  );

  defineAnalyze(
    command(
      "analyze <stores...>",
      "Measure, probe and draw stores. The first is the base that the others are compared with.",
      "analyze outputs/base outputs/instruct --label topic --out outputs/report",
    ),
    progress,
  );

  const exporting =
    "dataset export --data examples/samples.jsonl --format llamafactory --out outputs/sft-data";
  const dataset = command(
    "dataset",
    "Build verified training data, or export records for a trainer.",
    exporting,
  );
  defineBuildDataset(
    command(
      "build",
      "Have a model solve problems, and keep the solutions that pass a paper's checks.",
      "dataset build --recipe self-dual --data examples/arithmetic.jsonl --endpoint http://localhost:8000/v1 --model NAME --judge NAME@http://localhost:8000/v1 --out outputs/dual",
      dataset,
    ),
    progress,
  );
  defineExportDataset(
    command("export", "Write records as LLaMA-Factory, TRL or verl reads them.", exporting, dataset),
    progress,
  );

  defineTrain(
    command(
      "train",
      "Fine-tune a checkpoint with LLaMA-Factory or TRL, or write a run for verl.",
      "train --recipe geomathcode-lora --model smollm2-135m --data examples/samples.jsonl --batch-size 4 --steps 2 --out outputs/lora",
    ),
    progress,
  );

  defineReward(
    command(
      "reward",
      "Serve Self-Dual's reward to a trainer on this machine.",
      "reward --judge Qwen/Qwen3-32B@http://localhost:8000/v1 -- bash train.sh",
    ),
    progress,
  );

  command("view <folder>", "Open a folder's report in the browser.", "view outputs/demo")
    .option("--serve", "serve it to this machine alone (default: only where there is no desktop)")
    .option("--no-serve", "never serve it")
    .option("--port <n>", "the port to serve on (default: any free one)", integer)
    .option("--no-open", "start no browser")
    .action(async (folder: string, options: Omit<ViewOptions, "folder">) => {
      const { view } = await import("../study/view.js");
      console.log((await view({ ...options, folder }, progress)).url);
    });

  command(
    "export <store>",
    "Write a store as files for NumPy and pandas.",
    "export outputs/instruct --out outputs/npy",
  )
    .requiredOption("--out <folder>", "where to write states.npy and its tables")
    .action(async (store: string, options: Omit<ExportOptions, "store">) => {
      const { exportStore } = await import("../store/export.js");
      await exportStore({ ...options, store }, progress);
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
      console.log((await importStore(options, progress)).path);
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

  command("doctor", "Show this machine's devices, memory, sandbox and caches.", "doctor").action(async () => {
    const { doctor } = await import("../machine/doctor.js");
    for (const { topic, text } of await doctor())
      console.log(topic.padEnd(11) + text.replaceAll("\n", "\n".padEnd(12)));
  });

  return program;
}
