import { z } from "zod";
import { InputError } from "../errors.js";
import { readYaml } from "../formats/schema.js";
import { readOptionsSchema } from "../traces/records.js";
import { expandTrainingRuns } from "./training-runs.js";

/** A checkpoint's name also names its files. */
const name = z
  .union([z.string(), z.number().transform(String)])
  .pipe(z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_.+ -]*$/u, "use letters, digits, spaces and _ . + -"));

// The keys inside a section or a checkpoint are checked by the commands' own schemas, once merged.
const section = z.record(z.string(), z.unknown()).nullish();

/** A stage runs if its key is there, even with nothing after it, unless it is false. */
const stage = z
  .union([z.boolean(), z.null(), z.record(z.string(), z.unknown())], "expected its options, true or false")
  .transform((options) => (options === true || options === null ? {} : options))
  .optional();

export const studySchema = readOptionsSchema.extend({
  title: z.string().optional(),
  out: z.string().optional(),
  data: z.string().optional(),
  seed: z.int().optional(),
  /** Options for every checkpoint that has a `train` of its own. */
  train: section,
  generate: stage,
  execute: stage,
  evaluate: stage,
  extract: section,
  checkpoints: z
    .array(
      z.looseObject({
        name,
        store: z.string().optional(),
        tracesOf: name.optional(),
        train: stage,
        generate: stage,
      }),
    )
    .min(1),
  analyze: section,
  /** For `run --slurm`. */
  slurm: z
    .strictObject({
      /** How many tasks generate, and how many extract. */
      shards: z.int().positive().max(1000).default(8),
      /** Arguments for sbatch: for every job, and after those for the tasks that run a model. */
      options: z.array(z.string().startsWith("-")).default([]),
      shardOptions: z.array(z.string().startsWith("-")).default([]),
    })
    .prefault({}),
});

export type StudyFile = z.output<typeof studySchema>;

/** Options of the commands that a study keeps out of some of its parts. */
export const MISPLACED = {
  ofStudy: ["out", "stores", "names"],
  ofCommand: ["shard"],
  ofCheckpoint: ["model", "adapter", "template", "processor"],
  ofRecords: ["data", "fields", "problems", "imageRoot"],
};

export type Entry = StudyFile["checkpoints"][number];

/** One that reads another's traces writes its own only if it asks to, for their scores. */
export function writesTraces(
  { tracesOf, generate }: Pick<Entry, "tracesOf" | "generate">,
  study: StudyFile,
): boolean {
  return (generate ?? (tracesOf === undefined ? study.generate : false) ?? false) !== false;
}

export async function readStudyFile(file: string, beside: (path: string) => string): Promise<StudyFile> {
  const written = await readYaml(file, studySchema);
  const study = { ...written, checkpoints: await expandTrainingRuns(written.checkpoints, beside) };
  checkStudy(study, file);
  return study;
}

function checkStudy(
  { train, generate, execute, evaluate, extract, analyze, checkpoints }: StudyFile,
  file: string,
): void {
  const refuse = (keys: string[], parts: unknown[], advice: string): void => {
    const key = keys.find((each) =>
      parts.some((part) => typeof part === "object" && part !== null && each in part),
    );
    if (key !== undefined) throw new InputError(`${file}: ${key} ${advice}.`);
  };
  const stages = [generate, execute, evaluate, ...checkpoints.map((checkpoint) => checkpoint.generate)];
  const trainings = [train, ...checkpoints.map((checkpoint) => checkpoint.train)];
  if (train && !checkpoints.some((checkpoint) => checkpoint.train))
    throw new InputError(
      `${file}: train has options, but no checkpoint is trained. Give one of them train: true.`,
    );
  refuse(MISPLACED.ofCheckpoint, trainings, "belongs to the checkpoint, not to its train");
  refuse(
    [...MISPLACED.ofStudy, ...(execute ? ["executed"] : [])],
    [...stages, ...trainings, extract, analyze, ...checkpoints],
    "is set by the study itself, under the `out` at the top of the file",
  );
  refuse(
    MISPLACED.ofCommand,
    [...stages, extract, ...checkpoints],
    "is an option of the command: run --only STAGE --shard 3/8",
  );
  refuse(["executed"], stages, "belongs to extract or to a checkpoint, unless the study has execute");
  refuse(MISPLACED.ofRecords, stages, "belongs at the top of the file, or to a checkpoint");
  const names = checkpoints.map((checkpoint) => checkpoint.name.toLowerCase());
  const repeated = checkpoints.find((_, index) => names.indexOf(names[index]) < index);
  const trained = checkpoints.filter((checkpoint) => checkpoint.train).map(({ name }) => name.toLowerCase());
  const taken = names.find((each) => /-\d+$/.test(each) && trained.includes(each.replace(/-\d+$/, "")));
  if (taken !== undefined)
    throw new InputError(`${file}: the name ${taken} is kept for a step of training. Choose another.`);
  if (repeated) throw new InputError(`${file}: two checkpoints are named ${repeated.name}.`);
}
