import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pngOf } from "../dataset/examples.js";
import { checkOutputs, claimFiles, jsonLines, writeOutputs, writeWhole } from "../formats/writing.js";
import type { Progress } from "../progress.js";
import { userMessage } from "../traces/prompt.js";
import { openTrainerEnvironment } from "./environment.js";
import { launch } from "./launch.js";
import type { Plan } from "./plan.js";
import { FILES } from "./run-folder.js";
import { writeStart } from "./start.js";

/** Refuses a folder in which one of the run's files, or of the `others`, is someone else's or has been edited. */
export async function claimFolder({ folder }: Plan, others: string[]): Promise<void> {
  await checkOutputs(folder, [...Object.values(FILES), ...others], "train");
  await claimFiles(folder, [FILES.start, FILES.images, FILES.log, FILES.scratch, FILES.final]);
}

/** Writes what any trainer is given: the model to start from, and the examples. */
export async function writeInputs(plan: Plan, float32: boolean, progress: Progress): Promise<void> {
  const { folder, checkpoint, examples, settings, tuning } = plan;
  const start = join(folder, FILES.start);
  await writeStart(start, checkpoint, {
    processor: settings.processor,
    float32,
    async merge(base, adapter) {
      progress.note(`Merging the adapter into its base, in ${start}.`);
      const environment = await openTrainerEnvironment(progress);
      await launch(environment, { script: ["merge.py", base, adapter, start], log: join(folder, FILES.log) });
    },
  });

  const nameOf = ({ digest }: { digest: string }): string => join(FILES.images, `${digest.slice(0, 32)}.png`);
  await rm(join(folder, FILES.images), { recursive: true, force: true });
  for (const [name, image] of new Map(
    examples.flatMap(({ images }) => images.map((each) => [nameOf(each), each])),
  ))
    await writeWhole(join(folder, name), await pngOf(image));

  const prompts = tuning.grpo
    ? await checkpoint.tokenizer.decode(examples.map((each) => each.promptIds))
    : [];
  const rows = examples.map(({ trace, promptIds, responseIds, images }, index) => ({
    trace: trace.trace,
    prompt_ids: promptIds,
    ...(tuning.grpo
      ? { prompt: prompts[index], question: userMessage(trace), options: trace.options, answer: trace.answer }
      : { response_ids: responseIds, images: images.map(nameOf) }),
  }));
  const files = {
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
