import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../errors.js";
import { validate } from "../formats/schema.js";
import { isJudgeFile } from "../judge/options.js";
import { silent } from "../progress.js";
import { recordsSchema, trainOptionsSchema, type TrainSettings } from "../train/options.js";
import { planTraining } from "../train/plan.js";
import { FILES, savedCheckpoints } from "../train/run-folder.js";
import { type Entry, type StudyFile, writesTraces } from "./study-file.js";

interface Context {
  file: string;
  /** The study's folder. */
  out: string;
  device?: string;
  /** Resolves a path in the study file. */
  beside: (path: string) => string;
  /** Likewise, for what may also be a name. */
  located: (value: string) => string;
}

/**
 * The study's trainings, and its checkpoints with each trained one pointed at its result. The steps that were saved on
 * the way go before it, as `NAME-STEP`, and read the same traces as it does, so that only the weights differ.
 */
export async function withTraining(
  study: StudyFile,
  context: Context,
): Promise<{ trainings: TrainSettings[]; checkpoints: Entry[] }> {
  const trainings = new Map<string, TrainSettings>();
  const checkpoints: Entry[] = [];
  for (const { train, ...entry } of study.checkpoints) {
    if (!train) {
      checkpoints.push(entry);
      continue;
    }
    const settings = settingsOf(entry, { ...study.train, ...train }, study, trainings, context);
    trainings.set(entry.name, settings);

    const writes = writesTraces(entry, study);
    const tracesOf = entry.tracesOf ?? (writes ? entry.name : undefined);
    for (const { step, path } of (await savedCheckpoints(settings.out)).slice(0, -1))
      checkpoints.push({
        ...entry,
        name: `${entry.name}-${step}`,
        model: path,
        adapter: undefined,
        tracesOf,
        generate: false,
      });
    // It is asked as it was in training, unless the study says how to ask.
    const asking = { ...(study.generate || {}), ...(entry.generate || {}) };
    const asTrained = writes && !("prompt" in asking || "method" in asking);
    checkpoints.push({
      ...entry,
      model: join(settings.out, FILES.final),
      adapter: undefined,
      ...(asTrained && { generate: { ...(entry.generate || {}), prompt: join(settings.out, FILES.prompt) } }),
    });
  }
  return { trainings: [...trainings.values()], checkpoints };
}

function settingsOf(
  entry: Record<string, unknown> & { name: string },
  { from, ...chosen }: Record<string, unknown>,
  study: StudyFile,
  earlier: Map<string, TrainSettings>,
  { file, out, device, beside, located }: Context,
): TrainSettings {
  const where = `${file}, checkpoint ${entry.name}, train`;
  if ("store" in entry) throw new InputError(`${where}: a store cannot be trained. Give a model.`);
  const start = typeof from === "string" ? earlier.get(from) : undefined;
  if (from !== undefined && (!start || "model" in entry || "adapter" in entry))
    throw new InputError(`${where}: from names a trained checkpoint above this one, in place of a model.`);
  const { model, adapter, template, processor } = { ...study.extract, ...entry } as Record<string, unknown>;
  const given = validate(
    trainOptionsSchema,
    {
      seed: study.seed,
      ...chosen,
      ...(start ? { model: join(start.out, FILES.final) } : { model, adapter }),
      template,
      processor,
      ...((device === "cpu" || device === "cuda") && { device }),
      out: resolve(out, "training", entry.name),
    },
    where,
  );
  if (given.trainer === "verl")
    throw new InputError(
      `${where}: a study cannot launch verl. Use stepscope train, and name its checkpoints here.`,
    );
  const paths = <Given extends { data: string; problems?: string; imageRoot?: string }>(
    records: Given,
  ): Given => ({
    ...records,
    data: beside(records.data),
    problems: records.problems && beside(records.problems),
    imageRoot: records.imageRoot && beside(records.imageRoot),
  });
  return {
    ...paths(given),
    model: located(given.model),
    adapter: given.adapter && located(given.adapter),
    template: given.template && located(given.template),
    prompt: given.prompt && beside(given.prompt),
    judge: isJudgeFile(given.judge) ? beside(given.judge) : given.judge,
    heldOut: ("heldOut" in chosen ? given.heldOut : problemsOf(study)).map((each) =>
      typeof each === "string" ? beside(each) : paths(each),
    ),
  };
}

/** Each file that the study solves or reads. What is not well formed is refused later, by the stage that reads it. */
function problemsOf(study: StudyFile): TrainSettings["heldOut"] {
  const schema = recordsSchema.strip();
  const files = study.checkpoints.flatMap(
    (entry) => schema.safeParse({ ...study, ...study.extract, ...entry }).data ?? [],
  );
  return [...new Map(files.map((each) => [JSON.stringify(each), each])).values()];
}

/** Refuses one that was finished with other settings. */
export async function areTrained(trainings: readonly TrainSettings[]): Promise<boolean> {
  for (const settings of trainings) {
    if (!existsSync(join(settings.out, FILES.final))) return false;
    await planTraining(settings, silent);
  }
  return true;
}
