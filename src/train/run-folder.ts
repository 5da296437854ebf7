import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { readJson } from "../formats/schema.js";
import { UNFINISHED } from "../formats/writing.js";

/** All that `train` makes in a run's folder, apart from the images, the trainer's config and the checkpoints. */
export const FILES = {
  job: "training.json",
  prompt: "prompt.txt",
  examples: "examples.jsonl",
  skipped: "skipped.jsonl",
  start: "start",
  zero3: "zero3.json",
  log: "trainer.log",
  scratch: UNFINISHED,
  /** A link to the last checkpoint, once training is done. */
  final: "final",
};

export async function namesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? readdir(folder) : [];
}

/** Each `checkpoint-N` in a folder, in the order of their steps. */
export async function savedCheckpoints(folder: string): Promise<{ step: number; path: string }[]> {
  return (await namesIn(folder))
    .filter((name) => /^checkpoint-\d+$/.test(name))
    .map((name) => ({ step: Number(name.split("-")[1]), path: join(folder, name) }))
    .sort((a, b) => a.step - b.step);
}

/** What decides a run's numbers, by the names that a message gives them. */
export type Fingerprint = Record<string, unknown>;

/** Refuses a folder whose checkpoints were trained in any other way. Each holds a copy of its run's `training.json`. */
export async function checkSameRun(folder: string, fingerprint: Fingerprint): Promise<void> {
  for (const { path } of await savedCheckpoints(folder)) {
    const stamp = join(path, FILES.job);
    if (!existsSync(stamp))
      throw new InputError(`${path} was not written by Stepscope. Move it, or choose another --out.`);
    const earlier = (await readJson(stamp, z.object({ fingerprint: z.record(z.string(), z.unknown()) })))
      .fingerprint;
    const changes = Object.entries(fingerprint).flatMap(([name, value]) => {
      const [before, now] = [earlier[name], value].map((each) => JSON.stringify(each ?? null));
      if (before === now) return [];
      return /^"[0-9a-f]{64}"$/.test(now) ? `other ${name}` : `${name} ${before}, not ${now}`;
    });
    if (changes.length > 0) {
      throw new InputError(
        `The checkpoints in ${folder} were trained with ${changes.join("; ")}. ` +
          "Go back to those settings, choose another --out, or delete the folder.",
      );
    }
  }
}

/** One optimiser step, as the trainer logged it. */
const stepSchema = z.object({
  step: z.int(),
  loss: z.number(),
  grad_norm: z.number().optional(),
  learning_rate: z.number(),
  /** For GRPO, the mean over the step's answers, and the share of groups in which all had the same. */
  reward: z.number().optional(),
  frac_reward_zero_std: z.number().optional(),
});

export type TrainingStep = z.output<typeof stepSchema>;

export async function readHistory(checkpoint: string): Promise<TrainingStep[]> {
  const state = z.object({ log_history: z.array(z.unknown()) });
  const { log_history: entries } = await readJson(join(checkpoint, "trainer_state.json"), state);
  return entries.flatMap((entry) => stepSchema.safeParse(entry).data ?? []);
}
