import { z } from "zod";
import { checkpointFields } from "../checkpoint/checkpoint.js";
import { judgeChoiceSchema } from "../judge/options.js";
import { readOptionsSchema } from "../traces/records.js";
import { GRPO, RECIPE_NAMES, RECIPES } from "./recipes.js";

export const recordsSchema = readOptionsSchema.extend({ data: z.string().min(1) });

const GRPO_ONLY = ["judge", "groupSize", "maxTokens"] as const;
const LAUNCHED_ONLY = ["processes", "precision"] as const;

export const trainOptionsSchema = readOptionsSchema
  .extend({
    recipe: z.enum(RECIPE_NAMES),
    /** The checkpoint to start from, as for `extract`. An adapter is first merged into its base. */
    model: z.string().min(1),
    ...checkpointFields,
    /** Traces; for GRPO, problems with answers. */
    data: z.string().min(1),
    /** The run's folder. */
    out: z.string().min(1),
    /** Files of problems to leave out of training. A bare path is read with the `fields` and `imageRoot` of `data`. */
    heldOut: z.array(z.union([z.string().min(1), recordsSchema])).default([]),
    /** A text file with `{question}` where the problem goes. By default the model is given the problem alone. */
    prompt: z.string().min(1).optional(),
    /** By default LLaMA-Factory, or for GRPO, TRL. For verl the files are written, and nothing is launched. */
    trainer: z.enum(["llamafactory", "trl", "verl"]).optional(),

    learningRate: z.number().positive().max(1).optional(),
    epochs: z.number().positive().optional(),
    /** Optimiser steps, in place of epochs. */
    steps: z.int().positive().optional(),
    batchSize: z.int().positive().optional(),
    microBatch: z.int().positive().optional(),
    /** A longer example is skipped, and never cut. */
    maxLength: z.int().positive().optional(),
    /** LoRA's rank. Its alpha keeps the recipe's ratio to it. */
    rank: z.int().positive().optional(),
    /** The most checkpoints to save, evenly spread. */
    checkpoints: z.int().positive().default(4),
    /** More keys for the trainer's config. */
    set: z.record(z.string(), z.unknown()).default({}),

    /** Scores the format, for GRPO's reward. */
    judge: judgeChoiceSchema.optional(),
    groupSize: z.int().min(2).optional(),
    /** The most tokens in one sampled answer. */
    maxTokens: z.int().positive().optional(),

    device: z.enum(["auto", "cpu", "cuda"]).default("auto"),
    /** By default one for each GPU. */
    processes: z.int().positive().optional(),
    /** By default bf16 where the hardware has it. */
    precision: z.enum(["bf16", "fp32"]).optional(),
    seed: z
      .int()
      .nonnegative()
      .max(2 ** 31)
      .default(0),
  })
  .superRefine((options, context) => {
    const refuse = (message: string): void => {
      context.addIssue({ code: "custom", message });
    };
    const { recipe, trainer } = options;
    const { method } = RECIPES[recipe];
    if (trainer !== undefined && (trainer === "llamafactory") === (method === "grpo"))
      refuse(`${recipe} runs on ${method === "grpo" ? "trl or verl" : "llamafactory"}, not on ${trainer}`);
    for (const key of method === "grpo" ? [] : GRPO_ONLY)
      if (options[key] !== undefined) refuse(`${key} applies only to self-dual-grpo`);
    for (const key of trainer === "verl" ? [...LAUNCHED_ONLY, "judge" as const] : [])
      if (options[key] !== undefined) refuse(`${key} does not apply to verl, which you start yourself`);
    if (method === "grpo" && trainer !== "verl" && options.judge === undefined)
      refuse("the reward needs a judge; give one as MODEL@URL");
    if (method !== "lora" && options.rank !== undefined)
      refuse(`${recipe} trains all weights, so it has no rank`);
    if (options.steps !== undefined && options.epochs !== undefined) refuse("give either steps or epochs");
  });

export type TrainOptions = z.input<typeof trainOptionsSchema>;
export type TrainSettings = z.output<typeof trainOptionsSchema>;

/** A recipe with the user's changes: all that decides the training, apart from the model, the data and the machine. */
export interface Tuning {
  recipe: TrainSettings["recipe"];
  trainer: NonNullable<TrainSettings["trainer"]>;
  learningRate: number;
  batchSize: number;
  maxLength: number;
  lora?: { rank: number; alpha: number; plusRatio?: number };
  grpo?: typeof GRPO;
  set: Record<string, unknown>;
  seed: number;
}

export function tuningOf(settings: TrainSettings): Tuning {
  const { recipe, set, seed, groupSize = GRPO.groupSize, maxTokens = GRPO.maxTokens } = settings;
  const { method, lora, ...usual } = RECIPES[recipe];
  const rank = settings.rank ?? lora?.rank ?? 0;
  return {
    recipe,
    trainer: settings.trainer ?? (method === "grpo" ? "trl" : "llamafactory"),
    learningRate: settings.learningRate ?? usual.learningRate,
    batchSize: settings.batchSize ?? usual.batchSize,
    maxLength: settings.maxLength ?? usual.maxLength,
    lora: lora && { ...lora, rank, alpha: (lora.alpha * rank) / lora.rank },
    grpo: method === "grpo" ? { ...GRPO, groupSize, maxTokens } : undefined,
    set,
    seed,
  };
}
