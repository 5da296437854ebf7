import { z } from "zod";
import { judgeChoiceSchema } from "../judge/options.js";
import { generateFieldsSchema } from "../solve/options.js";

export const RECIPES = ["geomathcode", "self-dual"] as const;
export type RecipeName = (typeof RECIPES)[number];

const GEOMATHCODE_ONLY = ["testShare", "balance"] as const;

/** The generator's options are those of `generate`. */
export const buildDatasetOptionsSchema = generateFieldsSchema
  .omit({
    method: true,
    iterations: true,
    reuse: true,
    images: true,
    samples: true,
    stop: true,
    shard: true,
    continue: true,
  })
  .extend({
    recipe: z.enum(RECIPES),
    /** One or more files of problems with reference answers. */
    data: z.union([
      z
        .string()
        .min(1)
        .transform((one) => [one]),
      z.array(z.string().min(1)).min(1),
    ]),
    /** The folder to write; an unfinished run is resumed. */
    out: z.string().min(1),
    /** `MODEL@URL`, a YAML file of a judge's options, or those options. */
    judge: judgeChoiceSchema,
    temperature: z.number().nonnegative().default(0.7),
    /** For each call. */
    maxTokens: z.int().positive().default(8192),
    /** The most solutions to one problem. */
    rounds: z.int().positive().default(3),
    /** How many problems to try, drawn by topic; by default all. */
    pool: z.int().positive().optional(),
    /** The column of topics; by default `topic` or one of its usual spellings. */
    by: z.string().min(1).optional(),
    /** Of the kept problems; by default the paper's 1 in 11. */
    testShare: z.number().min(0).lt(1).optional(),
    /** False keeps all, and not as many with diagrams as without. */
    balance: z.boolean().optional(),
  })
  .superRefine((options, context) => {
    const refuse = (message: string): void => {
      context.addIssue({ code: "custom", message });
    };
    if (options.rounds > 1 && options.temperature === 0)
      refuse("greedy rounds would repeat each other; give a temperature, or one round");
    for (const key of options.recipe === "geomathcode" ? [] : GEOMATHCODE_ONLY)
      if (options[key] !== undefined) refuse(`${key} applies only to geomathcode`);
    if (options.recipe === "geomathcode" && !options.tool)
      refuse("geomathcode must run the code to check it, so its tool cannot be turned off");
  });

export type BuildDatasetOptions = z.input<typeof buildDatasetOptionsSchema>;
export type BuildSettings = z.output<typeof buildDatasetOptionsSchema>;
