import { availableParallelism } from "node:os";
import { z } from "zod";
import { layerChoiceSchema } from "../store/layers.js";

export const PARTS = ["geometry", "projections", "probes", "claims"] as const;

export const analyzeOptionsSchema = z
  .strictObject({
    /** The stores' folders. The first is the base that the others are compared with. */
    stores: z.array(z.string().min(1)).min(1),
    out: z.string().min(1),
    title: z.string().default("Reasoning geometry"),
    /** The checkpoints' names, in place of those in the stores. */
    names: z.array(z.string().min(1)).optional(),
    /** By default all, or all but the claims where the controls are off. */
    only: z.array(z.enum(PARTS)).min(1).optional(),
    /** False leaves only the paper's measures: no control, no interval, and no baseline but the majority class. */
    controls: z.boolean().default(true),
    /** Probe files, beside the bundled ones. */
    probes: z.array(z.string()).default([]),
    /** Columns to probe for. */
    labels: z.array(z.string()).default([]),
    bundledProbes: z.boolean().default(true),
    /** By default all that each store has. */
    layers: layerChoiceSchema.optional(),
    /** The layers to project. By default four, evenly spread. */
    figureLayers: layerChoiceSchema.optional(),
    /** The fewest problems that a step needs to be drawn as a curve, and that a step or probe needs to count in a claim. */
    minProblems: z.int().positive().default(30),
    /** The most rows in one probe or projection. */
    maxRows: z.int().min(10).max(20_000, "at most 20000, since memory grows with its square").default(4000),
    /** Whether to write `predictions.csv`. */
    predictions: z.boolean().default(false),
    workers: z.int().positive().default(availableParallelism),
    seed: z.int().default(0),
  })
  .refine(({ only, controls }) => controls || !only?.includes("claims"), {
    error: "claims need the controls; drop --no-controls, or take claims out of --only",
  })
  .transform(({ only, ...rest }) => ({
    ...rest,
    only: only ?? PARTS.filter((part) => rest.controls || part !== "claims"),
  }));

export type AnalyzeOptions = z.input<typeof analyzeOptionsSchema>;
export type AnalyzeSettings = z.output<typeof analyzeOptionsSchema>;
