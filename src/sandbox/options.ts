import { z } from "zod";
import { readOptionsSchema } from "../traces/records.js";

export const sandboxOptionsSchema = z.strictObject({
  /** Seconds for each block, the drawing of its figures included. */
  timeout: z.number().positive().max(86_400).default(10),
  /** MiB for each trace, of which the libraries take about 250. */
  memory: z.int().min(512).default(2048),
  /** KiB that each block may print. */
  output: z.int().positive().max(4096).default(256),
  /** MiB of files that each trace may keep in its scratch folder. */
  scratch: z.int().positive().default(64),
  /** How many traces run at once; by default one a core. */
  workers: z.int().positive().optional(),
});

export type SandboxOptions = z.input<typeof sandboxOptionsSchema>;

export const executeOptionsSchema = readOptionsSchema.extend({
  /** The records, as JSON Lines, a JSON array, CSV or Parquet. */
  data: z.string().min(1),
  /** The folder for `results.jsonl` and `images/`. */
  out: z.string().min(1),
  /** The variable that holds a block's value, in place of its last expression. */
  result: z
    .string()
    .regex(/^[\p{ID_Start}_]\p{ID_Continue}*$/u, "expected the name of a Python variable")
    .optional(),
  ...sandboxOptionsSchema.shape,
});

export type ExecuteOptions = z.input<typeof executeOptionsSchema>;
