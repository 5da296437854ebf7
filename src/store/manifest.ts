import { z } from "zod";
import { InputError } from "../errors.js";
import { readJson, validate } from "../formats/schema.js";

export const FORMAT = 1;

/** How a checkpoint's states were taken. States from elsewhere have none. */
const extractionSchema = z.object({
  model: z.string(),
  revision: z.string().optional(),
  adapter: z.string().optional(),
  model_type: z.string(),
  blocks: z.int(),
  /** Where the chat template came from; null for the question and a blank line. */
  template: z.string().nullable(),
  data: z.string(),
  anchor: z.enum(["marker", "before"]),
  code_steps: z.enum(["middle", "all"]),
  /** Whether the last block's layer has the final norm applied. */
  final_norm: z.boolean(),
  precision: z.enum(["exact", "fast"]),
  seed: z.int(),
});

export const manifestSchema = z.object({
  format: z.literal(FORMAT),
  stepscope: z.string(),
  /** The checkpoint's name in tables, where it is not the folder's. */
  name: z.string().optional(),
  /** The optimiser step at which a trainer saved the checkpoint. */
  training_step: z.int().nonnegative().optional(),
  hidden: z.int().positive(),
  layers: z.array(z.int().nonnegative()).min(1),
  /** The number of rows in each shard. */
  shards: z.array(z.int().positive()),
  /** Digests of all that decides the numbers, keyed by what a user would call it. Labels are not among them. */
  fingerprint: z.record(z.string(), z.string()),
  extraction: extractionSchema.optional(),
  skipped: z.array(z.object({ trace: z.string(), reason: z.string() })),
  notes: z.array(z.string()),
});

export type Manifest = z.output<typeof manifestSchema>;

export async function readManifest(path: string): Promise<Manifest> {
  const manifest = await readJson(path, z.unknown());
  const { data: head } = z.object({ format: z.int(), stepscope: z.string() }).safeParse(manifest);
  if (!head) throw new InputError(`${path} was not written by Stepscope, so its folder is not a store.`);
  if (head.format > FORMAT) {
    throw new InputError(`${path} has format ${head.format}, from a later Stepscope. Upgrade to open it.`);
  }
  return validate(manifestSchema, manifest, path);
}

export function rowCount(shards: readonly number[]): number {
  return shards.reduce((a, b) => a + b, 0);
}
