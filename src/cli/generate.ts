import type { Command } from "commander";
import type { Progress } from "../progress.js";
import type { GenerateOptions } from "../solve/options.js";
import {
  checkpointOptions,
  decimal,
  DEVICE,
  integer,
  json,
  readingOptions,
  repeated,
  SEED,
  SHARD,
  withFields,
} from "./arguments.js";

export function defineGenerate(command: Command, progress: Progress): void {
  command
    .requiredOption(
      "--model <model>",
      "a checkpoint as for extract; with --endpoint, the server's name for its model",
    )
    .requiredOption("--data <file>", "problems as JSON Lines, a JSON array, CSV or Parquet")
    .requiredOption("--out <file>", "the JSON Lines file to write; an unfinished run is resumed");
  readingOptions(command)
    .option(
      "--method <name>",
      "GeoMathCode's interleaved (the default) or text-only; Self-Dual's cot, reflexion, pal, tir, critic, automatic, self-dual-auto, double-cot or self-dual",
    )
    .option("--no-tool", "run no program, so that the model sees no output")
    .option(
      "--iterations <n>",
      "the most programs that tir runs, and the rounds of critic (default: 4)",
      integer,
    )
    .option("--code-timeout <seconds>", "the most time for a program (default: 10)", decimal)
    .option(
      "--reuse <file>",
      "another output of generate, whose calls are not made again; repeatable",
      repeated,
    )
    .option("--prompt <file>", "your own opening prompt, with {question} where the problem goes")
    .option("--system <text>", "a system message")
    .option(
      "--max-tokens <n>",
      "the most tokens in one call (default: 4096; with Self-Dual's methods, 8192)",
      integer,
    )
    .option("--temperature <t>", "0 is greedy (default: 0; with Self-Dual's methods, 0.7)", decimal)
    .option("--top-p <p>", "sample from the likeliest tokens that hold this share (default: 1)", decimal)
    .option("--samples <n>", "answers to each problem (default: 1)", integer)
    .option("--stop <text>", "end an answer before this text; repeatable", repeated)
    .option("--no-images", "do not show the model the records' images")
    .option(...SHARD)
    .option(...SEED);
  modelOptions(command, (local) =>
    local.option("--continue", "go on from each record's own response"),
  ).action(async (options: GenerateOptions) => {
    const { generate } = await import("../solve/generate.js");
    console.log((await generate(withFields(options), progress)).path);
  });
}

/** The options of a command whose model is a local checkpoint or an endpoint. `more` adds its own for the first. */
export function modelOptions(command: Command, more = (local: Command): Command => local): Command {
  checkpointOptions(command.optionsGroup("For a local checkpoint:")).option(
    "--prefix <text>",
    "text that every answer begins with",
  );
  return more(command)
    .option("--batch-size <n>", "the most answers to decode together (default: 64)", integer)
    .option(...DEVICE)
    .optionsGroup("For an endpoint:")
    .option("--endpoint <url>", "an OpenAI-compatible server, such as http://localhost:8000/v1")
    .option("--api-key-env <variable>", "the environment variable that holds the key")
    .option("--extra-body <json>", "fields to add to each request; null removes one", json)
    .option("--concurrency <n>", "the most requests under way (default: 8)", integer)
    .option("--timeout <seconds>", "how long to wait for one reply (default: 600)", decimal)
    .option("--retries <n>", "how often to ask again after a fault (default: 5)", integer)
    .option("--endpoint-moved", "resume a run whose model is now served at another address");
}
