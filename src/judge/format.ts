import { z } from "zod";
import type { Judge } from "./judge.js";
import { promptOf, TASKS } from "./prompts.js";

/** Self-Dual's format reward and its two parts, each from 0 to 1. */
export interface FormatScores {
  format: number;
  completeness: number;
  clarity: number;
}

// A server that holds replies to the schema gets a list, since llama.cpp's grammars bound only whole numbers.
const mark = z
  .number()
  .min(0)
  .max(10)
  .meta({ enum: Array.from({ length: 21 }, (_, halves) => halves / 2) });
const schema = z.object({ reason: z.string().optional(), completeness: mark, clarity: mark });

/** 60% completeness and 40% clarity. The judge is not shown the reference. Throws `NoVerdict`. */
export async function judgeFormat(judge: Judge, problem: string, response: string): Promise<FormatScores> {
  const text = promptOf(TASKS.format, { problem, response });
  const { completeness, clarity } = await judge.ask({ purpose: "format", text, images: [], schema });
  // Rounded, so that a reward of exactly 0.8 is never a hair above it.
  const format = Number(((6 * completeness + 4 * clarity) / 100).toFixed(12));
  return { format, completeness: completeness / 10, clarity: clarity / 10 };
}
