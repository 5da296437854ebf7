import { type Command, InvalidArgumentError } from "commander";
import { parse as parseYaml } from "yaml";
import type { Progress } from "../progress.js";
import type { TrainOptions } from "../train/options.js";
import {
  assignment,
  checkpointOptions,
  decimal,
  integer,
  readingOptions,
  repeated,
  SEED,
  withFields,
} from "./arguments.js";

/** "key=value", where the value is read as in a study file. */
function setting(text: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [[key, value]] = Object.entries(assignment(text));
  if (Object.hasOwn(earlier, key))
    throw new InvalidArgumentError(`${key} is set twice, and the first would be lost.`);
  return { ...earlier, [key]: parseYaml(value, { logLevel: "silent" }) as unknown };
}

export function defineTrain(command: Command, progress: Progress): void {
  command
    .requiredOption("--recipe <name>", "geomathcode-full, geomathcode-lora, self-dual-lora or self-dual-grpo")
    .requiredOption("--model <model>", "the checkpoint to start from, as for extract")
    .requiredOption("--data <file>", "traces; for GRPO, problems with answers")
    .requiredOption("--out <folder>", "the run's folder; an unfinished run is resumed")
    .option("--held-out <file>", "problems to leave out of training; repeatable", repeated)
    .option(
      "--prompt <file>",
      "a prompt with {question} where the problem goes (default: the problem alone)",
    );
  checkpointOptions(readingOptions(command))
    .option("--checkpoints <n>", "the most checkpoints to save, evenly spread (default: 4)", integer)
    .option(...SEED)
    .optionsGroup("In place of the recipe's own:")
    .option("--learning-rate <rate>", "the peak learning rate", decimal)
    .option("--epochs <n>", "passes over the data", decimal)
    .option("--steps <n>", "optimiser steps, in place of epochs", integer)
    .option("--batch-size <n>", "traces, or for GRPO problems, in one step over all devices", integer)
    .option("--max-length <n>", "skip an example with more tokens; none is ever cut", integer)
    .option("--rank <n>", "LoRA's rank; its alpha is twice that", integer)
    .option("--set <key=value>", "another key of the trainer's config; repeatable", setting)
    .optionsGroup("For GRPO:")
    .option("--trainer <name>", "trl (the default), or verl, whose files are written but not launched")
    .option("--judge <judge>", "who scores the format: MODEL@URL, or a YAML file of a judge's options")
    .option("--group-size <n>", "answers to each problem (default: 6)", integer)
    .option("--max-tokens <n>", "the most tokens in one answer (default: 4096)", integer)
    .optionsGroup("For this machine:")
    .option("--device <device>", "auto (the default), cpu or cuda")
    .option("--processes <n>", "how many to train in (default: one for each GPU)", integer)
    .option("--micro-batch <n>", "sequences on one device at once; lower it to save memory", integer)
    .option("--precision <name>", "bf16 or fp32 (default: bf16 where the hardware has it)")
    .action(async (options: TrainOptions) => {
      const { train } = await import("../train/train.js");
      console.log((await train(withFields(options), progress)).path);
    });
}
