import { readdir, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { imageFile, pngFiles } from "../dataset/examples.js";
import { rewardColumns } from "../dataset/layouts.js";
import { digestOfFile } from "../formats/digest.js";
import { recordOutputs } from "../formats/ownership.js";
import { checkOutputs, claimFiles, jsonLines, writeOutputs } from "../formats/writing.js";
import type { Progress } from "../progress.js";
import { openTrainerEnvironment } from "./environment.js";
import { launch } from "./launch.js";
import type { Plan } from "./plan.js";
import { FILES, namesIn } from "./run-folder.js";
import { writeStart } from "./start.js";

/** Refuses a folder in which one of the run's files, or of the `others`, is someone else's or has been edited. */
export async function claimFolder({ folder }: Plan, others: string[]): Promise<void> {
  await checkOutputs(folder, [...Object.values(FILES), ...others], "train");
  await checkStart(folder);
  await claimFiles(folder, [FILES.start, FILES.log, FILES.scratch, FILES.final]);
}

/** Someone else's file there can be neither deleted nor left, since the trainer might load it. */
async function checkStart(folder: string): Promise<void> {
  const names = await namesIn(join(folder, FILES.start));
  await checkOutputs(
    folder,
    names.map((name) => join(FILES.start, name)),
    "train",
  );
}

/** It is made in the scratch folder, so that each file is on record as ours before it is in place. */
async function replaceStart(
  { folder, checkpoint, settings }: Plan,
  float32: boolean,
  progress: Progress,
): Promise<void> {
  const [start, made] = [join(folder, FILES.start), join(folder, FILES.scratch)];
  await writeStart(made, checkpoint, {
    processor: settings.processor,
    float32,
    async merge(base, adapter) {
      progress.note(`Merging the adapter into its base, for ${start}.`);
      const environment = await openTrainerEnvironment(progress);
      await launch(environment, { script: ["merge.py", base, adapter, made], log: join(folder, FILES.log) });
    },
  });
  const written = [];
  for (const name of await readdir(made)) {
    // Weights take minutes to digest.
    const digest = name.endsWith(".safetensors") ? undefined : await digestOfFile(join(made, name));
    written.push({ name: join(FILES.start, name), command: "train", digest });
  }
  await checkStart(folder);
  await recordOutputs(folder, written);
  await rm(start, { recursive: true, force: true });
  await rename(made, start);
}

/** Writes what any trainer is given: the model to start from, and the examples. */
export async function writeInputs(plan: Plan, float32: boolean, progress: Progress): Promise<void> {
  const { folder, checkpoint, examples, tuning } = plan;
  await replaceStart(plan, float32, progress);

  const prompts = tuning.grpo
    ? await checkpoint.tokenizer.decode(examples.map((each) => each.promptIds))
    : [];
  const rows = examples.map((example, index) => ({
    trace: example.trace.trace,
    prompt_ids: example.promptIds,
    ...(tuning.grpo
      ? { prompt: prompts[index], ...rewardColumns(example) }
      : { response_ids: example.responseIds, images: example.images.map((image) => imageFile(image)) }),
  }));
  const files = {
    ...pngFiles(examples.flatMap(({ images }) => images)),
    [FILES.examples]: jsonLines(rows),
    [FILES.skipped]: jsonLines(plan.skipped),
    [FILES.prompt]: `${plan.opening}\n`,
  };
  await writeOutputs(folder, files, "train");
}

/** What an adapter's config is to name as its base, in place of the links that the trainer loaded. */
export function baseOf({ folder, checkpoint: { source, adapter } }: Plan): object {
  if (adapter) return { base_model_name_or_path: join(folder, FILES.start), revision: null };
  return source.revision === undefined
    ? { base_model_name_or_path: resolve(source.name), revision: null }
    : { base_model_name_or_path: source.name, revision: source.revision };
}
