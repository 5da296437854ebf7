import { existsSync } from "node:fs";
import { rm, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { serveReward, URL_VARIABLE } from "../dataset/reward-server.js";
import { alone } from "../formats/alone.js";
import { validate } from "../formats/schema.js";
import { jsonText, writeOutputs } from "../formats/writing.js";
import { version } from "../package.js";
import { counted, type Progress, silent } from "../progress.js";
import type { Skipped } from "../traces/trace.js";
import { configText, llamaFactoryConfig, trlConfig, ZERO3 } from "./configs.js";
import { openTrainerEnvironment } from "./environment.js";
import { baseOf, claimFolder, writeInputs } from "./inputs.js";
import { launch } from "./launch.js";
import { findDevices, layOut, sequencesPerStep, usesZero3 } from "./layout.js";
import { type TrainOptions, trainOptionsSchema } from "./options.js";
import { type Plan, planTraining } from "./plan.js";
import { checkSameRun, FILES, readHistory, savedCheckpoints, type TrainingStep } from "./run-folder.js";
import { COMPANIONS } from "./start.js";
import { writeVerlRun } from "./verl.js";

export interface Training {
  /** The trained checkpoint; for verl, which is not launched, its config. */
  path: string;
  /** In the order of their steps. */
  checkpoints: { step: number; path: string }[];
  examples: number;
  skipped: Skipped[];
  /** The steps that this call took: fewer where it resumed, and 0 where all was done. */
  stepsTaken: number;
  history: TrainingStep[];
}

/** Fine-tunes a checkpoint with LLaMA-Factory or TRL, going on from the last checkpoint in `out`, or writes verl's files. */
export async function train(options: TrainOptions, progress: Progress = silent): Promise<Training> {
  const plan = await planTraining(validate(trainOptionsSchema, options, "train"), progress);
  const { folder, tuning, skipped, settings } = plan;
  const counts = { examples: plan.examples.length, skipped };
  for (const note of plan.notes) progress.note(note);
  if (tuning.grpo && tuning.trainer === "verl") {
    const path = await writeVerlRun(plan, tuning.grpo, progress);
    return { ...counts, path, checkpoints: [], stepsTaken: 0, history: [] };
  }

  let stepsTaken = 0;
  if (await isTrained(plan)) progress.note(`The training in ${settings.out} is complete.`);
  else stepsTaken = await alone(folder, "train", () => carryOut(plan, progress));
  const checkpoints = await savedCheckpoints(folder);
  const last = checkpoints[checkpoints.length - 1].path;
  if (!existsSync(join(folder, FILES.final))) {
    await rm(join(folder, FILES.final), { force: true });
    await symlink(basename(last), join(folder, FILES.final));
  }
  const history = await readHistory(last);
  progress.note(summaryOf(history));
  return { ...counts, path: join(settings.out, FILES.final), checkpoints, stepsTaken, history };
}

async function isTrained({ folder, steps }: Plan): Promise<boolean> {
  return (await savedCheckpoints(folder)).at(-1)?.step === steps;
}

const configName = ({ tuning }: Plan): string => `${tuning.trainer}.yaml`;

/** Returns the number of steps taken. */
async function carryOut(plan: Plan, progress: Progress): Promise<number> {
  const { folder, settings, tuning, steps, saveEvery } = plan;
  const log = join(folder, FILES.log);
  await claimFolder(plan, [configName(plan)]);
  const devices = await findDevices(settings, await openTrainerEnvironment(progress), log);
  const layout = layOut(settings, tuning, devices);
  const { device, processes, microBatch, precision } = layout;
  // The trainer finds its place in the data by counting batches.
  const fingerprint = { ...plan.fingerprint, processes, "micro-batch": microBatch, precision };
  await checkSameRun(folder, fingerprint);
  const last = (await savedCheckpoints(folder)).at(-1);
  const done = last?.step ?? 0;
  if (done === steps) return 0;

  const run = { ...tuning, ...layout, steps, saveEvery, folder, resume: last?.path };
  const config = tuning.grpo ? trlConfig(run, tuning.grpo) : llamaFactoryConfig(run);
  const job = {
    stepscope: version,
    fingerprint,
    config: configName(plan),
    base: baseOf(plan),
    companions: COMPANIONS,
    sequences_per_step: sequencesPerStep(tuning),
    end_token: plan.endToken,
    image_template: plan.imageTemplate,
  };
  const files = {
    [job.config]: configText(config),
    [FILES.job]: jsonText(job),
    ...(usesZero3(run) && { [FILES.zero3]: jsonText(ZERO3) }),
  };
  await writeOutputs(folder, files, "train");
  await rm(join(folder, FILES.scratch), { recursive: true, force: true });

  const { python, variables } = await openTrainerEnvironment(progress, { deepspeed: usesZero3(run) });
  const reward =
    settings.judge === undefined ? undefined : await serveReward({ judge: settings.judge }, progress);
  try {
    await writeInputs(plan, precision === "fp32", progress);
    progress.note(
      `${last ? `Going on from step ${done}` : "Training"} on ${counted(plan.examples.length, "example")}: ` +
        `${counted(steps, "step")} of ${tuning.batchSize}, in ${precision} on ${device}. The trainer's output goes to ${log}.`,
    );
    const advance = progress.task("Training", steps - done, "steps");
    await launch(
      { python, variables: { ...variables, [URL_VARIABLE]: reward?.url, ...(device === "cpu" && ON_CPU) } },
      {
        script: [tuning.grpo ? "grpo.py" : "sft.py", folder],
        log,
        // Started plainly, transformers would spread one process over every GPU, and multiply the batch.
        processes: processes > 1 || (device === "cuda" && devices.gpus > 1) ? processes : undefined,
        onEvent({ step }) {
          if (step !== undefined) advance(1);
        },
      },
    );
  } finally {
    await reward?.close();
  }
  await rm(join(folder, FILES.scratch), { recursive: true, force: true });
  if (!(await isTrained(plan)))
    throw new Error(`The trainer stopped before step ${steps}. Its output is in ${log}.`);
  return steps - done;
}

const ON_CPU = { CUDA_VISIBLE_DEVICES: "" };

function summaryOf(history: TrainingStep[]): string {
  const [first, last] = [history[0], history[history.length - 1]];
  const course = (name: "loss" | "reward"): string =>
    `The ${name} went from ${(first[name] ?? NaN).toFixed(3)} to ${(last[name] ?? NaN).toFixed(3)} in ${counted(last.step, "step")}.`;
  if (first.reward === undefined) return course("loss");
  return history.every((step) => step.frac_reward_zero_std === 1)
    ? `${course("reward")} In every group all answers had the same reward, so GRPO had nothing to learn from.`
    : course("reward");
}
