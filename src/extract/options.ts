import { z } from "zod";
import { checkpointFields } from "../checkpoint/checkpoint.js";
import { messageOf } from "../errors.js";
import { DEVICE_CHOICES } from "../runner/devices.js";
import { shareSchema } from "../share.js";
import { layerChoiceSchema } from "../store/layers.js";
import { readOptionsSchema } from "../traces/records.js";

const pattern = z
  .union([z.instanceof(RegExp), z.string().min(1)])
  .superRefine((source, context) => {
    try {
      new RegExp(source);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
    }
  })
  .transform((source) => (typeof source === "string" ? new RegExp(source, "m") : source));

export const extractOptionsSchema = readOptionsSchema.extend({
  /** A Hugging Face id (with an optional @revision), a folder, or a name from `models/`. */
  model: z.string().min(1),
  /** The records, as JSON Lines, a JSON array, CSV or Parquet. */
  data: z.string().min(1),
  /** The store's folder. */
  out: z.string().min(1),
  /** The checkpoint's name in tables; by default the store's folder name. */
  name: z.string().min(1).optional(),
  /** Tables of more labels, with a `trace` column, such as the `scores.jsonl` of `evaluate`. */
  labels: z.array(z.string()).default([]),
  ...checkpointFields,
  /** The folder that `execute` wrote for `data`, whose figures are the traces' diagrams. */
  executed: z.string().min(1).optional(),
  sites: z
    .array(z.enum(["markers", "code", "pooled", "sections"]))
    .min(1)
    .default(["markers", "code"]),
  /** By default all. */
  layers: layerChoiceSchema.optional(),
  /** Whether a marker's own token is kept, or the one before the marker. */
  anchor: z.enum(["marker", "before"]).default("marker"),
  stepPattern: pattern.optional(),
  codePattern: pattern.optional(),
  codeSteps: z.enum(["middle", "all"]).default("middle"),
  /** The most `code_token` rows to keep. */
  codeTokens: z.int().nonnegative().default(4000),
  /** The most `matched_token` rows to keep. */
  matchedTokens: z.int().nonnegative().default(2000),
  finalNorm: z.boolean().default(true),
  device: z.enum(DEVICE_CHOICES).default("auto"),
  /** `fast` lets a GPU multiply in float16, if it then stays close enough to the CPU. */
  precision: z.enum(["exact", "fast"]).default("exact"),
  /** The device's memory in GB, where it is less than Stepscope can tell. */
  memory: z.number().positive().optional(),
  /** Computes only this share of the store, such as "3/8". */
  shard: shareSchema.optional(),
  seed: z.int().default(0),
});

export type ExtractOptions = z.input<typeof extractOptionsSchema>;
export type ExtractSettings = z.output<typeof extractOptionsSchema>;
