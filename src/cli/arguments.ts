import { type Command, InvalidArgumentError } from "commander";

export function integer(text: string): number {
  if (!/^-?\d+$/.test(text.trim())) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** "a,b", which may also be given in several parts. */
export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())];
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** "role=name", which may be repeated. */
export function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const match = /^([^=]+)=(.*)$/.exec(text);
  if (!match) throw new InvalidArgumentError("It must look like response=output.text.");
  return { ...earlier, [match[1].trim()]: match[2].trim() };
}

export function decimal(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError("It must be a number, such as 0.7.");
  return Number(text);
}

export function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError("It must be JSON, such as '{\"top_k\": 20}'.");
  }
}

export const DEVICE = ["--device <device>", "auto (the default), cpu, webgpu or cuda"] as const;
export const SHARD = [
  "--shard <i/n>",
  "do only this share of the work, such as 3/8; all shares take the same --out",
] as const;
export const SEED = ["--seed <n>", "the seed of all that is random (default: 0)", integer] as const;

/** The options of every command that reads records. Pass what they give through `withFields`. */
export function readingOptions(command: Command): Command {
  return command
    .option(
      "--field <role=name>",
      "which field holds what, such as response=output.text; repeatable",
      assignment,
    )
    .option("--problems <file>", "problems to join to the records on id")
    .option("--image-root <folder>", "the folder that image paths are relative to");
}

/** The options of every command that loads a checkpoint. */
export function checkpointOptions(command: Command): Command {
  return command
    .option(
      "--adapter <adapter>",
      "a PEFT LoRA adapter to apply; an adapter given as --model finds its own base",
    )
    .option("--template <file|model>", "a chat template file, or a checkpoint whose template to borrow")
    .option(
      "--processor <json>",
      "changes to the image processor's settings, such as '{\"max_pixels\": 589824}'",
      json,
    );
}

/** The library's name for the repeatable `--field` is `fields`. */
export function withFields<Options extends object>(options: Options): Options {
  const { field, ...rest } = options as Options & { field?: Record<string, string> };
  return { ...rest, fields: field } as Options;
}
