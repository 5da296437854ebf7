import { resolve } from "node:path";
import { architectureOf } from "../architectures/families.js";
import { type Checkpoint, openCheckpoint } from "../checkpoint/checkpoint.js";
import { InputError } from "../errors.js";
import { digestOf } from "../formats/digest.js";
import { readJudges } from "../judge/options.js";
import type { Progress } from "../progress.js";
import { loadModel } from "../runner/model.js";
import { readPrompt } from "../solve/prompts.js";
import { type Examples, prepareExamples } from "./examples.js";
import { type Schedule, scheduleOf } from "./layout.js";
import { type TrainSettings, type Tuning, tuningOf } from "./options.js";
import { checkSameRun, type Fingerprint } from "./run-folder.js";

/** For each family with images, the template of LLaMA-Factory whose plugin makes its image tensors. */
const IMAGE_TEMPLATES: Partial<Record<string, string>> = {
  qwen3_vl: "qwen3_vl",
  qwen3_5: "qwen3_5",
  internvl: "intern_vl",
  llava_next: "llava_next",
};

/** All of a run that does not depend on the machine. */
export interface Plan extends Examples, Schedule {
  settings: TrainSettings;
  tuning: Tuning;
  /** The run's folder, as an absolute path. */
  folder: string;
  checkpoint: Checkpoint;
  /** With a slot for the problem. */
  opening: string;
  imageTemplate: string | undefined;
  fingerprint: Fingerprint;
}

/** Settles a run, and refuses a folder that holds another. It writes nothing, and needs no Python. */
export async function planTraining(settings: TrainSettings, progress: Progress): Promise<Plan> {
  const tuning = tuningOf(settings);
  const { recipe, trainer, learningRate, batchSize, lora, grpo, set, seed } = tuning;
  const opening = settings.prompt === undefined ? "{question}" : await readPrompt(settings.prompt);
  const judge = (await readJudges(settings.judge === undefined ? [] : [settings.judge])).at(0);

  // All that can be refused is refused before the weights are downloaded.
  const checkpoint = await openCheckpoint(settings, progress);
  const { source, config, template } = checkpoint;
  const architecture = architectureOf(config, source.name);
  const imageTemplate = architecture.vision && IMAGE_TEMPLATES[config.model_type];
  if (architecture.vision && grpo)
    throw new InputError(`${recipe} trains only language models, and ${source.name} also takes images.`);
  if (architecture.vision && imageTemplate === undefined)
    throw new InputError(
      `LLaMA-Factory cannot train ${source.name}, whose model_type is ${config.model_type}.`,
    );
  if (trainer === "verl" && template.text === undefined)
    throw new InputError(
      `verl needs a chat template, and ${source.name} has none. Give one with --template.`,
    );
  const prepared = await prepareExamples(checkpoint, opening, settings, tuning, progress);
  const { examples, endToken } = prepared;
  const schedule = scheduleOf(settings, tuning, examples.length);

  const { weights } = await loadModel(checkpoint, architecture);
  const fingerprint = {
    recipe,
    trainer,
    weights: digestOf([await weights.digest(), config.model_type, architecture.config]),
    examples: digestOf(
      examples.map(({ trace, promptIds, responseIds, images }) =>
        digestOf([promptIds, responseIds, images.map(({ digest }) => digest), grpo && trace.answer]),
      ),
    ),
    "end token": endToken,
    "learning rate": learningRate,
    "batch size": batchSize,
    steps: schedule.steps,
    "steps between checkpoints": schedule.saveEvery,
    LoRA: lora,
    GRPO: grpo,
    // Not its address, which changes from one job on a cluster to the next.
    judge: judge && digestOf([judge.model, judge.extraBody]),
    "--set": Object.fromEntries(Object.entries(set).sort(([a], [b]) => (a < b ? -1 : 1))),
    seed,
  };
  const folder = resolve(settings.out);
  await checkSameRun(folder, fingerprint);
  return {
    ...prepared,
    ...schedule,
    settings,
    tuning,
    folder,
    checkpoint,
    opening,
    imageTemplate,
    fingerprint,
  };
}
