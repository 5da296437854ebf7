import { z } from "zod";
import { LIMIT_NAMES } from "./limits.js";

export const RESULTS_FILE = "results.jsonl";

/** One line of `results.jsonl`: what one code block did. */
export const blockResultSchema = z.object({
  trace: z.string(),
  step: z.int(),
  /** Counts a trace's blocks from 1. */
  block: z.int(),
  /** The `digestOf` the block's source, so that a result is never taken for that of other code. */
  source: z.string(),
  ok: z.boolean(),
  stdout: z.string(),
  /** The last expression's value, or that of the variable that `--result` names, as Python prints it. */
  value: z.string().nullable(),
  error: z.string().nullable(),
  /** PNG files, relative to the folder of `results.jsonl`. */
  images: z.array(z.string()),
  /** Warnings and the traceback. */
  stderr: z.string().optional(),
  /** The limit that stopped the block, if one did. */
  limit: z.enum(LIMIT_NAMES).nullish(),
  /** A digest of the trace's code and limits, by which a later run knows that the result still holds. */
  run: z.string().optional(),
});

export type BlockResult = z.output<typeof blockResultSchema>;
