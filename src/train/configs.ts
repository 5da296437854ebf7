import { join } from "node:path";
import { stringify } from "yaml";
import { InputError } from "../errors.js";
import { type Layout, type Schedule, usesZero3 } from "./layout.js";
import type { Tuning } from "./options.js";
import type { GRPO } from "./recipes.js";
import { FILES } from "./run-folder.js";

export type Config = Record<string, unknown>;

export interface Run extends Tuning, Schedule, Layout {
  /** The run's folder, as an absolute path. */
  folder: string;
  /** The checkpoint to go on from. */
  resume?: string;
}

/** PyYAML reads YAML 1.1, in which 1e-7 is a string, so exponents are spelt out. */
export function configText(config: Config): string {
  const decimal = {
    tag: "tag:yaml.org,2002:float",
    default: true,
    test: /^$/,
    identify: (value: unknown) => typeof value === "number" && /^-?\de/.test(String(value)),
    resolve: Number,
    stringify: ({ value }: { value?: unknown }) => String(value).replace("e", ".0e"),
  };
  return stringify(config, { version: "1.1", customTags: (tags) => [decimal, ...tags] });
}

/** The user's keys go over the `usual` ones. The `fixed` ones have options of their own, or keep a promise. */
export function withUserKeys(fixed: Config, usual: Config, set: Config): Config {
  const clash = Object.keys(set).find((key) => key in fixed);
  if (clash !== undefined)
    throw new InputError(`--set cannot change ${clash}, which train sets itself. See train --help.`);
  return { ...fixed, ...usual, ...set };
}

/** For transformers' Trainer, on which both trainers are built. */
function trainerKeys(run: Run): Config {
  return {
    output_dir: join(run.folder, FILES.scratch, "saves"),
    resume_from_checkpoint: run.resume,
    learning_rate: run.learningRate,
    max_steps: run.steps,
    num_train_epochs: undefined,
    per_device_train_batch_size: run.microBatch,
    gradient_accumulation_steps: run.accumulation,
    // With it, DeepSpeed's processes never learn of one another.
    use_cpu: run.device === "cpu" && !usesZero3(run),
    bf16: run.precision === "bf16",
    seed: run.seed,
    save_strategy: "steps",
    save_steps: run.saveEvery,
    save_only_model: false,
    save_total_limit: undefined,
    logging_steps: 1,
    // Otherwise a loss that is not a number is logged as the mean of the earlier ones.
    logging_nan_inf_filter: false,
    disable_tqdm: true,
    report_to: "none",
    push_to_hub: false,
  };
}

const ADAMW = { optim: "adamw_torch", weight_decay: 0, max_grad_norm: 1 };

export const ZERO3 = {
  train_batch_size: "auto",
  train_micro_batch_size_per_gpu: "auto",
  gradient_accumulation_steps: "auto",
  gradient_clipping: "auto",
  zero_allow_untested_optimizer: true,
  bf16: { enabled: "auto" },
  zero_optimization: {
    stage: 3,
    reduce_bucket_size: "auto",
    stage3_prefetch_bucket_size: "auto",
    stage3_param_persistence_threshold: "auto",
    // Without this a checkpoint holds only each process's shard, which nothing else can read.
    stage3_gather_16bit_weights_on_model_save: true,
  },
};

export function llamaFactoryConfig(run: Run): Config {
  const { folder, lora } = run;
  const fixed = {
    model_name_or_path: join(folder, FILES.start),
    stage: "sft",
    do_train: true,
    finetuning_type: lora ? "lora" : "full",
    lora_rank: lora?.rank,
    // The examples are ids already, so nothing is templated, cut or packed. The dataset's name is not looked up.
    tokenized_path: join(folder, FILES.scratch, "tokenized"),
    dataset: "examples",
    template: "empty",
    cutoff_len: run.maxLength,
    packing: false,
    neat_packing: undefined,
    max_samples: undefined,
    train_on_prompt: undefined,
    // Only the checkpoint's own processor resizes images, as in generate and extract.
    image_max_pixels: 2 ** 40,
    image_min_pixels: 1,
    crop_to_patches: true,
    ...trainerKeys(run),
  };
  const usual = {
    ...(lora && { lora_target: "all", lora_alpha: lora.alpha, loraplus_lr_ratio: lora.plusRatio }),
    ...(usesZero3(run) && { deepspeed: join(folder, FILES.zero3) }),
    ...ADAMW,
    lr_scheduler_type: "cosine",
    // A run of one step would otherwise take it at a rate of 0.
    warmup_steps: Math.min(Math.ceil(run.steps / 10), run.steps - 1),
  };
  return withUserKeys(fixed, usual, run.set);
}

export function trlConfig(run: Run, grpo: typeof GRPO): Config {
  const fixed = {
    // TRL's defaults are DAPO's loss, no KL term, and prompts cut to their last 512 tokens.
    loss_type: "grpo",
    scale_rewards: "group",
    importance_sampling_level: "token",
    num_iterations: 1,
    num_generations: grpo.groupSize,
    max_prompt_length: null,
    max_completion_length: grpo.maxTokens,
    ...trainerKeys(run),
  };
  const usual = {
    beta: grpo.klWeight,
    epsilon: grpo.clip,
    // Answers are drawn from the policy itself. What is left unset comes from the model's generation_config.json.
    temperature: grpo.temperature,
    top_p: 1,
    top_k: 0,
    min_p: 0,
    repetition_penalty: 1,
    disable_dropout: true,
    // A checkpoint that a trainer saved often has its cache turned off.
    generation_kwargs: { use_cache: true },
    ...ADAMW,
    lr_scheduler_type: "constant",
  };
  return withUserKeys(fixed, usual, run.set);
}
