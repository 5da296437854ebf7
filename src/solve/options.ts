import { z } from "zod";
import { checkpointFields } from "../checkpoint/checkpoint.js";
import { DEVICE_CHOICES } from "../runner/devices.js";
import { sandboxOptionsSchema } from "../sandbox/options.js";
import { isAmong, isFreeForm, METHODS } from "../traces/generation.js";
import { shareSchema } from "../share.js";
import { readOptionsSchema } from "../traces/records.js";
import { endpointFields, endpointUrl } from "./endpoint-options.js";
import { canContinue, DEFINITIONS } from "./methods.js";

const LOCAL_ONLY = ["adapter", "template", "processor", "prefix", "continue", "batchSize"] as const;
const REMOTE_ONLY = ["apiKeyEnv", "extraBody", "concurrency", "timeout", "retries", "endpointMoved"] as const;

/** Each option by itself, for a command that takes some of them. */
export const generateFieldsSchema = readOptionsSchema.extend({
  /** A checkpoint as for `extract`; with `endpoint`, the name that the server knows it by. */
  model: z.string().min(1),
  /** The base URL of an OpenAI-compatible server, such as http://localhost:8000/v1. */
  endpoint: endpointUrl.optional(),
  /** The problems. */
  data: z.string().min(1),
  /** The JSON Lines file to write. */
  out: z
    .string()
    .min(1)
    .refine(
      (path) => !/\.(csv|tsv|parquet)$/i.test(path),
      "generate writes JSON Lines; end the name in .jsonl",
    ),
  method: z.enum(METHODS).default("interleaved"),
  /** A text file to use in place of the method's opening prompt, with `{question}` where the problem goes. */
  prompt: z.string().min(1).optional(),
  /** False runs no program, so that the model sees no output. */
  tool: z.boolean().default(true),
  /** The most programs that `tir` runs, and the rounds of `critic`; 4 by default. */
  iterations: z.int().positive().optional(),
  /** Seconds for each program. */
  codeTimeout: sandboxOptionsSchema.shape.timeout,
  /** Other outputs of `generate`. A call that one of them has already made is not made again. */
  reuse: z.array(z.string().min(1)).default([]),
  system: z.string().optional(),
  /** Whether a model that can see is shown the records' images. */
  images: z.boolean().default(true),
  /** How many answers to each problem. */
  samples: z.int().positive().default(1),
  /** For each call. By default 4,096, or with Self-Dual's methods 8,192. */
  maxTokens: z.int().positive().optional(),
  /** 0 is greedy. By default 0, or with Self-Dual's methods 0.7. */
  temperature: z.number().nonnegative().optional(),
  topP: z.number().positive().max(1).default(1),
  stop: z.array(z.string().min(1)).default([]),
  seed: z.int().default(0),
  /** Answers only this share of the problems, such as "3/8". The last share to finish writes the output. */
  shard: shareSchema.optional(),

  ...checkpointFields,
  /** Text that every answer begins with. */
  prefix: z.string().optional(),
  /** Go on from each record's own response. */
  continue: z.boolean().optional(),
  batchSize: z.int().positive().optional(),
  device: z.enum(DEVICE_CHOICES).default("auto"),

  ...endpointFields,
  /** Says that `endpoint` serves the same model that an earlier run reached at another address. */
  endpointMoved: z.boolean().optional(),
});

export const generateOptionsSchema = generateFieldsSchema
  .transform((options) => {
    const [maxTokens, temperature] = isFreeForm(options.method) ? [4096, 0] : [8192, 0.7];
    return {
      ...options,
      maxTokens: options.maxTokens ?? maxTokens,
      temperature: options.temperature ?? temperature,
    };
  })
  .superRefine((options, context) => {
    const refuse = (message: string): void => {
      context.addIssue({ code: "custom", message });
    };
    const remote = options.endpoint !== undefined;
    for (const key of remote ? LOCAL_ONLY : REMOTE_ONLY) {
      if (options[key] !== undefined)
        refuse(`${key} applies only to ${remote ? "a local checkpoint" : "an endpoint"}`);
    }
    if (options.samples > 1 && options.temperature === 0)
      refuse("greedy samples would all be the same; give a temperature");
    if (options.continue && options.prefix !== undefined) refuse("give either prefix or continue");
    const { method } = options;
    if (!options.tool && DEFINITIONS[method].unrun === undefined)
      refuse(`${method} runs no code, so there is no tool to turn off`);
    if (options.iterations !== undefined && !isAmong(method, ["tir", "critic"]))
      refuse("iterations applies only to tir and critic");
    if (options.continue && !canContinue(method))
      refuse(`continue applies only to a method of one call and no program, which ${method} is not`);
    if (isAmong(method, ["automatic", "self-dual-auto"]) && (options.prompt ?? options.prefix) !== undefined)
      refuse(`${method} opens with the prompts of both cot and pal, so it takes no prompt or prefix`);
  });

export type GenerateOptions = z.input<typeof generateOptionsSchema>;
export type GenerateSettings = z.output<typeof generateOptionsSchema>;
