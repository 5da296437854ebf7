import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Claim } from "../analysis/claims/claim.js";
import type { AnalyzeSettings } from "../analysis/options.js";
import { type AnalysisPlan, planAnalysis } from "../analysis/plan.js";
import { readProbe } from "../analysis/probe-definitions.js";
import { CLAIMS_FILE } from "../analysis/tables.js";
import { extract, type Extraction } from "../extract/extract.js";
import type { ExtractOptions } from "../extract/options.js";
import { digestOf, digestOfFile } from "../formats/digest.js";
import { readJson } from "../formats/schema.js";
import { jsonText, writeWhole } from "../formats/writing.js";
import { packagePath } from "../package.js";
import { type Progress, silent } from "../progress.js";
import { REPORT_FILE } from "../report/layout.js";
import { generate, type Generation } from "../solve/generate.js";
import { train, type Training } from "../train/train.js";
import { announce, carryOut } from "./analyze.js";
import { type Scoring, scoreStudy } from "./scoring.js";
import { readStudy } from "./stages.js";

export interface RunOptions {
  /** The study file. */
  study: string;
  /** In place of the study's own. */
  out?: string;
  device?: ExtractOptions["device"];
}

export interface StudyResult extends Omit<Scoring, "labelFiles"> {
  trainings: Training[];
  generations: Generation[];
  extractions: Extraction[];
  /** False where the analysis was already up to date. */
  analysed: boolean;
  claims: Claim[];
  /** The path of `report.html`. */
  report: string;
}

/** What the last analysis was made from, and the digest of each file that it wrote. */
const RECEIPT = ".stepscope-analysis.json";
const receiptSchema = z.object({ inputs: z.string(), files: z.record(z.string(), z.string()) });

/** Runs every stage of a study, skipping what is already done. */
export async function run(options: RunOptions, progress: Progress = silent): Promise<StudyResult> {
  const untrained = await readStudy(options.study, options);
  // A mistake in a probe file should not wait for hours of work.
  for (const file of untrained.analysis.probes) await readProbe(file);

  const trainings: Training[] = [];
  for (const training of untrained.trainings) trainings.push(await train(training, progress));
  // Again, now that it is known which checkpoints the training saved.
  const study = await readStudy(options.study, options);
  const settings = study.analysis;
  const generations: Generation[] = [];
  for (const generation of study.generations) generations.push(await generate(generation, progress));
  const { labelFiles, ...scoring } = await scoreStudy(study, progress);
  const extractions: Extraction[] = [];
  for (const extraction of study.extractions) {
    const labels = [labelFiles.get(extraction.data) ?? [], extraction.labels].flat();
    extractions.push(await extract({ ...extraction, labels }, progress));
  }
  const stages = { trainings, generations, ...scoring, extractions };

  const { out } = settings;
  const report = join(out, REPORT_FILE);
  const plan = await planAnalysis(settings);
  const inputs = await digestOfInputs(plan, settings);
  if (existsSync(join(out, RECEIPT))) {
    const receipt = await readJson(join(out, RECEIPT), receiptSchema);
    const files = await digestsOf(out, Object.keys(receipt.files));
    if (receipt.inputs === inputs && digestOf(files) === digestOf(receipt.files)) {
      progress.note("The analysis is up to date.");
      // Its digest has just shown the file to be as it was written.
      const claims =
        CLAIMS_FILE in files ? (JSON.parse(await readFile(join(out, CLAIMS_FILE), "utf8")) as Claim[]) : [];
      announce(claims, plan, progress);
      return { ...stages, analysed: false, claims, report };
    }
  }
  const { files, claims } = await carryOut(plan, settings, progress);
  await writeWhole(join(out, RECEIPT), jsonText({ inputs, files: await digestsOf(out, files) }));
  return { ...stages, analysed: true, claims, report };
}

/** The bundled study: SmolLM2-135M against its instruction-tuned version, on synthetic traces. */
export function demo(
  options: Omit<RunOptions, "study"> = {},
  progress: Progress = silent,
): Promise<StudyResult> {
  return run({ ...options, study: packagePath("examples/demo.yaml") }, progress);
}

/** Stepscope's own code is an input too: a checkout can change without its version doing so. */
async function digestOfInputs({ checkpoints }: AnalysisPlan, settings: AnalyzeSettings): Promise<string> {
  const built = packagePath("dist");
  const code = (await readdir(built, { recursive: true })).filter((file) => file.endsWith(".js")).sort();
  const stores = checkpoints.map(
    ({ checkpoint: { rows, traces, ...rest }, probes, controlled, untestable, uncontrolled, bundled }) => [
      rest,
      [...rows, ...traces].map(digestOf),
      [...probes, ...controlled].map(({ setup }) => digestOf(setup)),
      [untestable, uncontrolled, bundled],
    ],
  );
  return digestOf([await digestsOf(built, code), stores, { ...settings, workers: 0 }]);
}

async function digestsOf(folder: string, files: string[]): Promise<Record<string, string>> {
  const digests: Record<string, string> = {};
  for (const file of files)
    digests[file] = existsSync(join(folder, file)) ? await digestOfFile(join(folder, file)) : "";
  return digests;
}
