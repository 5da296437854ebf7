import { z } from "zod";
import { checkpointFields } from "../checkpoint/checkpoint.js";
import { DEVICE_CHOICES } from "../runner/devices.js";
import { readOptionsSchema } from "../traces/records.js";
import { METHODS } from "./methods.js";

const LOCAL_ONLY = ["adapter", "template", "processor", "prefix", "continue", "batchSize"] as const;
const REMOTE_ONLY = ["apiKeyEnv", "extraBody", "concurrency", "timeout", "retries", "endpointMoved"] as const;

export const generateOptionsSchema = readOptionsSchema
  .extend({
    /** A checkpoint as for `extract`; with `endpoint`, the name that the server knows it by. */
    model: z.string().min(1),
    /** The base URL of an OpenAI-compatible server, such as http://localhost:8000/v1. */
    endpoint: z
      .url({ protocol: /^https?$/, error: "expected a URL such as http://localhost:8000/v1" })
      .optional(),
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
    /** A text file to use in place of the method's prompt, with `{question}` where the problem goes. */
    prompt: z.string().min(1).optional(),
    system: z.string().optional(),
    /** Whether a model that can see is shown the records' images. */
    images: z.boolean().default(true),
    /** How many answers to each problem. */
    samples: z.int().positive().default(1),
    maxTokens: z.int().positive().default(4096),
    /** 0 is greedy. */
    temperature: z.number().nonnegative().default(0),
    topP: z.number().positive().max(1).default(1),
    stop: z.array(z.string().min(1)).default([]),
    seed: z.int().default(0),

    ...checkpointFields,
    /** Text that every answer begins with. */
    prefix: z.string().optional(),
    /** Go on from each record's own response. */
    continue: z.boolean().optional(),
    batchSize: z.int().positive().optional(),
    device: z.enum(DEVICE_CHOICES).default("auto"),

    /** The environment variable that holds the key. */
    apiKeyEnv: z.string().min(1).optional(),
    /** Fields to add to each request; null removes one. */
    extraBody: z.record(z.string(), z.unknown()).optional(),
    concurrency: z.int().positive().optional(),
    /** Seconds to wait for one reply. */
    timeout: z.number().positive().max(86_400).optional(),
    retries: z.int().nonnegative().optional(),
    /** Says that `endpoint` serves the same model that an earlier run reached at another address. */
    endpointMoved: z.boolean().optional(),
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
  });

export type GenerateOptions = z.input<typeof generateOptionsSchema>;
export type GenerateSettings = z.output<typeof generateOptionsSchema>;
