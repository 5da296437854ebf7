import { basename } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import type { Progress } from "../progress.js";
import { readText } from "../text.js";
import { ADAPTER_CONFIG, type AdapterConfig, readAdapterConfig } from "./adapter-config.js";
import { type Config, readConfig } from "./config.js";
import { openPublished, openSource, optionalFile, type Source } from "./source.js";
import { openTemplate, type PromptTemplate } from "./template.js";
import { openTokenizer, type Tokenizer } from "./tokenizer.js";

/** The options that name a checkpoint, in every command that loads one. */
export const checkpointFields = {
  /** A PEFT LoRA adapter to apply to `model`, as a folder or a Hugging Face id. */
  adapter: z.string().min(1).optional(),
  /** A chat template file, or a checkpoint whose template to borrow. */
  template: z.string().min(1).optional(),
  /** Fields of preprocessor_config.json to change, such as `do_image_splitting` or `max_pixels`. */
  processor: z.record(z.string(), z.unknown()).optional(),
};

export type CheckpointOptions = { model: string } & z.output<z.ZodObject<typeof checkpointFields>>;

/** All of a checkpoint but its weights, which may still have to be downloaded. */
export interface Checkpoint {
  /** The whole model, or an adapter's base. */
  source: Source;
  adapter?: { source: Source; config: AdapterConfig };
  /** Where to look for all but config and weights: trainers save their tokenizer and template beside an adapter. */
  sources: Source[];
  config: Config;
  tokenizer: Tokenizer;
  /** The source of the tokenizer. */
  vocabulary: Source;
  template: PromptTemplate;
}

export async function openCheckpoint(options: CheckpointOptions, progress: Progress): Promise<Checkpoint> {
  const { source, adapter } = await openSources(options, progress);
  const sources = adapter ? [adapter.source, source] : [source];
  const config = await readConfig(source);
  const vocabulary = sources.find(({ files }) => files.includes("tokenizer.json")) ?? source;
  return {
    source,
    adapter,
    sources,
    config,
    tokenizer: await openTokenizer(vocabulary),
    vocabulary,
    template: await openTemplate(
      { sources, vocabulary, multimodal: "vision_config" in config },
      options.template,
      progress,
    ),
  };
}

async function openSources(
  options: CheckpointOptions,
  progress: Progress,
): Promise<Pick<Checkpoint, "source" | "adapter">> {
  const named = await openSource(options.model, progress);
  const isAdapter = named.files.includes(ADAPTER_CONFIG);
  if (options.adapter === undefined && named.files.includes("lora_adapter")) {
    throw new InputError(
      `${named.name} has an adapter in lora_adapter/, as verl saves one beside the untrained weights. ` +
        `Add --adapter ${named.name}/lora_adapter, or move that folder away if the weights include it.`,
    );
  }
  if (options.adapter === undefined && !isAdapter) return { source: named };
  const own = options.adapter === undefined ? named : await openSource(options.adapter, progress);
  if (isAdapter && own !== named) {
    throw new InputError(`${named.name} is an adapter itself. With --adapter, give its base as --model.`);
  }
  const adapter = { source: own, config: await readAdapterConfig(own) };
  const { base_model_name_or_path: base, revision } = adapter.config;
  // Only a note: the same weights often lie under another name.
  if (own !== named && base && basename(base) !== basename(named.name))
    progress.note(`The adapter ${own.name} was trained on ${base}, and is applied to ${named.name}.`);
  // As in transformers, an adapter that lies beside whole weights is applied to them.
  if (own !== named || own.files.some((file) => file.startsWith("model.safetensors")))
    return { source: named, adapter };

  const advice = `Give --model BASE --adapter ${own.name}.`;
  if (!base) throw new InputError(`The adapter ${own.name} does not name its base. ${advice}`);
  progress.note(`${own.name} is an adapter of ${base}.`);
  // A downloaded config must not be able to name a folder of this machine.
  const open = own.revision === undefined ? openSource : openPublished;
  try {
    return { source: await open(revision ? `${base}@${revision}` : base, progress), adapter };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`The base of the adapter ${own.name} cannot be opened. ${error.message} ${advice}`);
  }
}

/** The optimiser step at which transformers' Trainer saved a checkpoint, if it did. */
export async function readTrainingStep({ sources: [newest] }: Checkpoint): Promise<number | undefined> {
  const path = await optionalFile(newest, "trainer_state.json");
  // Not parsed as JSON: Python writes a diverged loss there as NaN.
  const step = path === undefined ? null : /"global_step":\s*(\d+)/.exec(await readText(path));
  return step ? Number(step[1]) : undefined;
}
