import { availableParallelism } from "node:os";
import { z } from "zod";
import { layerChoiceSchema } from "../store/layers.js";

export const PARTS = ["geometry", "projections", "probes"] as const;

export const analyzeOptionsSchema = z.strictObject({
  /** The stores' folders. The first is the base that the others are compared with. */
  stores: z.array(z.string().min(1)).min(1),
  out: z.string().min(1),
  title: z.string().default("Reasoning geometry"),
  /** The checkpoints' names, in place of those in the stores. */
  names: z.array(z.string().min(1)).optional(),
  only: z
    .array(z.enum(PARTS))
    .min(1)
    .default([...PARTS]),
  /** Probe files, beside the bundled ones. */
  probes: z.array(z.string()).default([]),
  /** Columns to probe for. */
  labels: z.array(z.string()).default([]),
  bundledProbes: z.boolean().default(true),
  /** By default all that each store has. */
  layers: layerChoiceSchema.optional(),
  /** The layers to project. By default four, evenly spread. */
  figureLayers: layerChoiceSchema.optional(),
  /** The fewest problems that a step needs to be drawn as a curve. */
  minProblems: z.int().positive().default(30),
  /** The most rows in one probe or projection. */
  maxRows: z.int().min(10).max(20_000, "at most 20000, since memory grows with its square").default(4000),
  /** Whether to write `predictions.csv`. */
  predictions: z.boolean().default(false),
  workers: z.int().positive().default(availableParallelism),
  seed: z.int().default(0),
});

export type AnalyzeOptions = z.input<typeof analyzeOptionsSchema>;
export type AnalyzeSettings = z.output<typeof analyzeOptionsSchema>;
