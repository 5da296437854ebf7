import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { readProbe } from "../analysis/probe-definitions.js";
import { architectureOf } from "../architectures/families.js";
import { type CheckpointOptions, openCheckpoint } from "../checkpoint/checkpoint.js";
import { InputError } from "../errors.js";
import { layOutStore } from "../extract/lay-out.js";
import { digestOf } from "../formats/digest.js";
import { withListsOnDisk } from "../formats/lists.js";
import { activeJobs, type SlurmJob, submitChain } from "../machine/slurm.js";
import { packagePath } from "../package.js";
import { type Progress, silent } from "../progress.js";
import { loadModel } from "../runner/model.js";
import { openEnvironment } from "../sandbox/environment.js";
import { RESULTS_FILE } from "../sandbox/results.js";
import { isDealtTo, type Share } from "../share.js";
import { missingAnswers } from "../solve/generate.js";
import { missingShards } from "../store/layout.js";
import { openTrainerEnvironment } from "../train/environment.js";
import { RECIPES } from "../train/recipes.js";
import type { RunOptions } from "./run.js";
import { readStudy, type Study } from "./stages.js";
import { areTrained } from "./training.js";

export interface Submission {
  /** In the order in which they run. */
  jobs: { id: string; title: string; shares?: readonly number[] }[];
  /** The folder of their logs. */
  logs: string;
}

/** Submits what a study still lacks to Slurm. The last job is a plain `run`, which checks all and analyses. */
export async function submit(options: RunOptions, progress: Progress = silent): Promise<Submission> {
  const study = await readStudy(options.study, options);
  for (const file of study.analysis.probes) await readProbe(file);
  const out = resolve(study.analysis.out);
  const name = `stepscope-${digestOf(out).slice(0, 8)}`;
  const active = await activeJobs(name);
  if (active.length > 0)
    throw new InputError(
      `Jobs for ${out} still wait or run. Let them finish, or: scancel ${active.join(" ")}`,
    );

  const { shards: count, options: common, shardOptions } = study.slurm;
  const device = options.device === undefined ? [] : ["--device", options.device];
  const run = [process.execPath, packagePath("dist/cli.js"), "run", resolve(options.study), "--out", out];
  const array = (title: string, shares: Share[]): SlurmJob[] =>
    shares.length === 0
      ? []
      : [
          {
            title,
            command: [...run, ...device, "--only", title],
            shares: { wanted: shares.map(({ index }) => index), count },
            options: [...common, ...shardOptions],
          },
        ];
  const trains = !(await areTrained(study.trainings));
  const lacking = await (trains ? allLacking : findLacking)(study, progress);
  const jobs: SlurmJob[] = [
    ...(trains
      ? [
          {
            title: "train",
            command: [...run, ...device, "--only", "train"],
            options: [...common, ...shardOptions],
          },
        ]
      : []),
    ...array("generate", lacking.generate),
    ...(lacking.execute
      ? [{ title: "execute", command: [...run, ...device, "--only", "generate,execute"], options: common }]
      : []),
    ...array("extract", lacking.extract),
    { title: "analyze", command: [...run, ...device], options: common },
  ];

  const logs = join(out, "logs");
  await mkdir(logs, { recursive: true });
  const ids = await submitChain(jobs, name, logs);
  return {
    jobs: jobs.map(({ title, shares }, index) => ({ id: ids[index], title, shares: shares?.wanted })),
    logs,
  };
}

interface Lacking {
  generate: Share[];
  execute: boolean;
  extract: Share[];
}

const allShares = ({ shards }: Study["slurm"]): Share[] =>
  Array.from({ length: shards }, (_, index) => ({ index: index + 1, count: shards }));

/** What checkpoints that are still to be trained will lack cannot be looked up. It downloads as `findLacking` does. */
async function allLacking(
  { trainings, generations, executions, extractions, slurm }: Study,
  progress: Progress,
): Promise<Lacking> {
  const local = generations.filter(({ endpoint }) => endpoint === undefined);
  for (const options of [...trainings, ...local, ...extractions])
    if (!trainings.some(({ out }) => options.model.startsWith(out + sep))) await download(options, progress);
  const deepspeed = trainings.some(({ recipe }) => RECIPES[recipe].method === "full");
  await openTrainerEnvironment(progress, { deepspeed });
  if (executions.length > 0) await openEnvironment(progress);
  const all = allShares(slurm);
  return {
    generate: generations.length > 0 ? all : [],
    execute: generations.length + executions.length > 0,
    extract: all,
  };
}

/** Also downloads what the jobs will need, since many clusters' nodes have no network, and so finds faults at once. */
async function findLacking(
  { generations, executions, extractions, slurm }: Study,
  progress: Progress,
): Promise<Lacking> {
  const all = allShares(slurm);
  const unanswered: number[] = [];
  const unwritten: Study["generations"] = [];
  for (const generation of generations) {
    // An output that is there may be of fewer problems or samples than the study now has.
    const missing = await missingAnswers(generation, progress);
    for (const answer of missing) unanswered.push(answer);
    if (missing.length > 0 || !existsSync(generation.out)) unwritten.push(generation);
  }
  const unexecuted = executions.filter(({ out }) => !existsSync(join(out, RESULTS_FILE)));
  if (unexecuted.length > 0) await openEnvironment(progress);

  const extract = new Set<Share>();
  for (const extraction of extractions) {
    // Its shards cannot be known before its traces and their figures are.
    const waits =
      unwritten.some(({ out }) => out === extraction.data) ||
      unexecuted.some(({ out }) => out === extraction.executed);
    if (waits) await download(extraction, progress);
    const missing = waits
      ? undefined
      : await withListsOnDisk(async (newList) =>
          missingShards((await layOutStore(extraction, newList, progress)).store),
        );
    for (const share of all)
      if (missing?.some((shard) => isDealtTo(share, shard)) ?? true) extract.add(share);
  }
  return {
    generate: all.filter((share) => unanswered.some((answer) => isDealtTo(share, answer))),
    execute: unwritten.length + unexecuted.length > 0,
    extract: all.filter((share) => extract.has(share)),
  };
}

async function download(options: CheckpointOptions, progress: Progress): Promise<void> {
  const checkpoint = await openCheckpoint(options, progress);
  await loadModel(checkpoint, architectureOf(checkpoint.config, checkpoint.source.name));
}
