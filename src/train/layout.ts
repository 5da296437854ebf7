import { z } from "zod";
import { InputError } from "../errors.js";
import type { TrainerEnvironment } from "./environment.js";
import { launch } from "./launch.js";
import type { TrainSettings, Tuning } from "./options.js";
import { RECIPES } from "./recipes.js";

const devicesSchema = z.object({ gpus: z.int(), gpu_bf16: z.boolean(), cpu_bf16: z.boolean() });
export type Devices = z.output<typeof devicesSchema>;

/** How a step's sequences are spread over this machine. Their number is the recipe's, on any machine. */
export interface Layout {
  device: "cpu" | "cuda";
  processes: number;
  microBatch: number;
  accumulation: number;
  precision: "bf16" | "fp32";
}

export async function findDevices(
  { device, precision }: TrainSettings,
  environment: TrainerEnvironment,
  log: string,
): Promise<Devices> {
  // Nothing is left to choose, and loading torch takes seconds.
  if (device === "cpu" && precision !== undefined) return { gpus: 0, gpu_bf16: false, cpu_bf16: false };
  let told: unknown;
  await launch(environment, { script: ["devices.py"], log, onEvent: (event) => (told = event) });
  return devicesSchema.parse(told);
}

export function sequencesPerStep({ batchSize, grpo }: Tuning): number {
  return batchSize * (grpo?.groupSize ?? 1);
}

/** Sharding over one device would save nothing. */
export function usesZero3({ lora, grpo, processes }: Tuning & Pick<Layout, "processes">): boolean {
  return !lora && !grpo && processes > 1;
}

export function layOut(settings: TrainSettings, tuning: Tuning, devices: Devices): Layout {
  const gpus = settings.device === "cpu" ? 0 : devices.gpus;
  if (settings.device === "cuda" && gpus === 0)
    throw new InputError(
      "torch sees no GPU. The pinned torch needs a driver for CUDA 13; or give --device cpu.",
    );
  const { processes = Math.max(gpus, 1) } = settings;
  if (gpus > 0 && processes > gpus)
    throw new InputError(`--processes is ${processes}, and torch sees only ${gpus} GPUs.`);

  const sequences = sequencesPerStep(tuning);
  const each = sequences / processes;
  let microBatch = settings.microBatch ?? RECIPES[tuning.recipe].microBatch;
  while (settings.microBatch === undefined && microBatch > 1 && each % microBatch !== 0) microBatch--;
  if (each % microBatch !== 0) {
    throw new InputError(
      `A step's ${sequences} sequences cannot be split into batches of ${microBatch} over ${processes} processes. ` +
        "Change --batch-size, --micro-batch or --processes.",
    );
  }
  // transformers allows bfloat16 on a CPU only in a mode in which DeepSpeed cannot run.
  const bf16 = gpus > 0 ? devices.gpu_bf16 : devices.cpu_bf16 && !usesZero3({ ...tuning, processes });
  return {
    device: gpus > 0 ? "cuda" : "cpu",
    processes,
    microBatch,
    accumulation: each / microBatch,
    precision: settings.precision ?? (bf16 ? "bf16" : "fp32"),
  };
}

export interface Schedule {
  steps: number;
  saveEvery: number;
}

export function scheduleOf(settings: TrainSettings, { batchSize, grpo }: Tuning, examples: number): Schedule {
  // GRPO takes only whole batches, and leaves other problems over in each epoch.
  const perEpoch = (grpo ? Math.floor : Math.ceil)(examples / batchSize);
  if (perEpoch === 0)
    throw new InputError(
      `A step of GRPO takes ${batchSize} problems, and there are ${examples}. Lower --batch-size.`,
    );
  const steps = settings.steps ?? Math.ceil(perEpoch * (settings.epochs ?? RECIPES[settings.recipe].epochs));
  return { steps, saveEvery: Math.ceil(steps / settings.checkpoints) };
}
