import { existsSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { z } from "zod";
import { analyzeOptionsSchema, type AnalyzeSettings } from "../analysis/options.js";
import { InputError } from "../errors.js";
import { evaluateOptionsSchema, type EvaluateSettings } from "../evaluate/options.js";
import { extractOptionsSchema, type ExtractSettings } from "../extract/options.js";
import { validate } from "../formats/schema.js";
import { isJudgeFile } from "../judge/options.js";
import { type ExecuteOptions, executeOptionsSchema } from "../sandbox/options.js";
import { generateOptionsSchema, type GenerateSettings } from "../solve/options.js";
import type { ReadOptions } from "../traces/records.js";
import type { TrainSettings } from "../train/options.js";
import { readStudyFile, type StudyFile, writesTraces } from "./study-file.js";
import { withTraining } from "./training.js";

/** Each stage's settings, checked and with their paths resolved, in the order in which they run. */
export interface Study {
  trainings: TrainSettings[];
  generations: GenerateSettings[];
  executions: ExecuteOptions[];
  evaluation: EvaluateSettings | undefined;
  extractions: ExtractSettings[];
  analysis: AnalyzeSettings;
  slurm: StudyFile["slurm"];
}

/** A file of records, and how to read it. */
type Records = ReadOptions & { data: string };

export async function readStudy(file: string, overrides: { out?: string; device?: string }): Promise<Study> {
  const beside = (path: string): string => resolve(dirname(file), path);
  const study = await readStudyFile(file, beside);
  const { title, data, fields, problems, imageRoot, seed } = study;
  /** A model, adapter or template is a path if it looks like one or lies beside the study, and otherwise a name. */
  const located = (value: string): string =>
    value.startsWith(".") || existsSync(beside(value)) ? beside(value) : value;
  const out = overrides.out ?? optional(study.out, beside) ?? join("outputs", basename(file, extname(file)));
  const storeOf = (checkpoint: { name: string; store?: string }): string =>
    optional(checkpoint.store, beside) ?? join(out, "stores", checkpoint.name);
  const generated = (author: string): Records => recordsOf({ data: join(out, "traces", `${author}.jsonl`) });
  const device = overrides.device === undefined ? {} : { device: overrides.device };
  const { trainings, checkpoints } = await withTraining(study, { file, out, beside, located, ...device });

  const generations: GenerateSettings[] = [];
  const extractions: (ExtractSettings & { name: string })[] = [];
  const readers: (Records & { name: string })[] = [];
  for (const { store, tracesOf, generate, ...own } of checkpoints) {
    const where = `${file}, checkpoint ${own.name}`;
    if (store !== undefined) {
      validate(
        z.strictObject({ name: z.string() }),
        { ...own, ...(tracesOf && { tracesOf }), ...(generate && { generate }) },
        `${where}, which has a store`,
      );
      continue;
    }
    const merged = {
      data,
      fields,
      problems,
      imageRoot,
      seed,
      ...study.extract,
      ...own,
      ...device,
      out: storeOf(own),
    };
    const given = validate(extractOptionsSchema, merged, where);
    const settings = {
      ...given,
      name: own.name,
      model: located(given.model),
      adapter: optional(given.adapter, located),
      template: optional(given.template, located),
      executed: optional(given.executed, beside),
      data: beside(given.data),
      problems: optional(given.problems, beside),
      imageRoot: optional(given.imageRoot, beside),
      labels: given.labels.map(beside),
    };
    const writes = writesTraces({ tracesOf, generate }, study);
    if (writes) {
      const chosen = { ...(study.generate || {}), ...(generate || {}) };
      const { model: reader, adapter, template, processor } = settings;
      // Another model does not take this one's adapter.
      const local =
        "endpoint" in chosen
          ? {}
          : { model: reader, template, ...(!("model" in chosen) && { adapter, processor }) };
      const inherited = { ...recordsOf(settings), ...local, seed: settings.seed, device: settings.device };
      const generation = validate(
        generateOptionsSchema,
        { ...inherited, ...chosen, ...device, out: generated(own.name).data },
        `${where}, generate`,
      );
      const model = generation.endpoint === undefined ? located(generation.model) : generation.model;
      generations.push({
        ...generation,
        model,
        adapter: optional(generation.adapter, located),
        template: optional(generation.template, located),
        prompt: optional(generation.prompt, beside),
        reuse: generation.reuse.map(beside),
      });
    }
    if (writes || tracesOf === undefined)
      readers.push({ ...(writes ? generated(own.name) : recordsOf(settings)), name: own.name });
    const author = tracesOf ?? (writes ? own.name : undefined);
    extractions.push({ ...settings, ...(author !== undefined && generated(author)) });
  }
  for (const { name: reader, tracesOf } of checkpoints) {
    if (
      tracesOf !== undefined &&
      !generations.some((generation) => generation.out === generated(tracesOf).data)
    ) {
      throw new InputError(
        `${file}, checkpoint ${reader}: tracesOf names ${tracesOf}, which generates no traces.`,
      );
    }
  }

  const names = checkpoints.map((checkpoint) => checkpoint.name);
  const analysis = validate(
    analyzeOptionsSchema,
    { title, seed, ...study.analyze, stores: checkpoints.map(storeOf), names, out },
    `${file}, analyze`,
  );
  // A file that several checkpoints read is run and graded once, under its author's name or its first reader's.
  const files = readers.filter(
    (reader, index) => readers.findIndex((other) => other.data === reader.data) === index,
  );
  const scoring = scoringOf(study, files, out, file);
  for (const extraction of extractions) {
    extraction.executed ??= scoring.executions.find((execution) => execution.data === extraction.data)?.out;
  }
  return {
    trainings,
    generations,
    ...scoring,
    evaluation: scoring.evaluation && {
      ...scoring.evaluation,
      judge: scoring.evaluation.judge.map((choice) => (isJudgeFile(choice) ? beside(choice) : choice)),
      ratings: scoring.evaluation.ratings?.map(beside),
    },
    extractions,
    analysis: { ...analysis, probes: analysis.probes.map(beside) },
    slurm: study.slurm,
  };
}

function scoringOf(
  { execute, evaluate, seed }: StudyFile,
  files: (Records & { name: string })[],
  out: string,
  where: string,
): Pick<Study, "executions" | "evaluation"> {
  const executions = (execute ? files : []).map((records) =>
    validate(
      executeOptionsSchema,
      { ...recordsOf(records), ...(execute || {}), out: join(out, "executed", records.name) },
      `${where}, execute`,
    ),
  );
  if (!evaluate) return { executions, evaluation: undefined };
  if (new Set(files.map((records) => JSON.stringify({ ...recordsOf(records), data: "" }))).size !== 1) {
    throw new InputError(
      `${where}: evaluate needs traces that are all read with the same fields, problems and imageRoot.`,
    );
  }
  const options = {
    ...recordsOf(files[0]),
    seed,
    ...evaluate,
    data: files.map(({ data }) => data),
    names: files.map((records) => records.name),
    executed: execute ? executions.map((execution) => execution.out) : undefined,
    out: join(out, "scores"),
  };
  return { executions, evaluation: validate(evaluateOptionsSchema, options, `${where}, evaluate`) };
}

function recordsOf({ data, fields, problems, imageRoot }: Records): Records {
  return { data, fields, problems, imageRoot };
}

function optional(path: string | undefined, locate: (path: string) => string): string | undefined {
  return path === undefined ? undefined : locate(path);
}
