import { z } from "zod";
import { judgeChoiceSchema } from "../judge/options.js";
import { METHODS } from "../traces/generation.js";

const several = z.union([
  z
    .string()
    .min(1)
    .transform((one) => [one]),
  z.array(z.string().min(1)).min(1),
]);

export const evaluateOptionsSchema = z
  .strictObject({
    /** One or more files of records with responses. */
    data: several,
    /** The folder for `scores.jsonl`, `summary.json` and `report.html`. */
    out: z.string().min(1),
    /** Each file's name in tables; by default its stem. */
    names: several.optional(),
    /** For each file, the folder that `execute` wrote. Without them, Code Acc is not measured. */
    executed: several.optional(),
    /** For each file that `generate` did not write, the method whose form its responses have. */
    methods: several.pipe(z.array(z.enum(METHODS))).optional(),
    /** Which field holds what, such as `{ response: "output.text" }`. */
    fields: z.record(z.string(), z.string()).optional(),
    /** A file of problems to join to the records on `id`. */
    problems: z.string().optional(),
    imageRoot: z.string().optional(),
    /** The column to break the scores down by; by default `topic` or one of its usual spellings. */
    by: z.string().min(1).optional(),
    /** Each is `MODEL@URL`, a YAML file of a judge's options, or those options. */
    judge: z.union([z.array(judgeChoiceSchema), judgeChoiceSchema.transform((one) => [one])]).default([]),
    /** Whether each judge also scores without the pick-points and rules. */
    compareRules: z.boolean().default(false),
    /** How many items to put on a blind sheet for people to score. */
    sheet: z.int().positive().optional(),
    /** Scored sheets, to compare with the judges. */
    ratings: several.optional(),
    /** Of the sheet's sample. */
    seed: z.int().default(0),
  })
  .refine(({ judge, compareRules, ratings }) => judge.length > 0 || (!compareRules && !ratings), {
    error: "compareRules and ratings need a judge",
  });

export type EvaluateOptions = z.input<typeof evaluateOptionsSchema>;
export type EvaluateSettings = z.output<typeof evaluateOptionsSchema>;
