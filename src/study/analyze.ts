import { join } from "node:path";
import { type AnalysisPlan, measure, planAnalysis } from "../analysis/measure.js";
import { type AnalyzeOptions, analyzeOptionsSchema, type AnalyzeSettings } from "../analysis/options.js";
import type { Analysis } from "../analysis/results.js";
import { tableFiles, tableNames } from "../analysis/tables.js";
import { validate } from "../formats/schema.js";
import { claimFiles, writeOutputs } from "../formats/writing.js";
import { counted, type Progress, silent } from "../progress.js";
import { comparisons } from "../report/provenance.js";
import { REPORT_FILE, reportFiles } from "../report/report.js";

export interface AnalysisOutput extends Analysis {
  /** The path of `report.html`. */
  report: string;
  /** All that was written, relative to the output folder. */
  files: string[];
}

/** Measures, probes and draws one or more stores, and writes tables, figures and a report. */
export async function analyze(options: AnalyzeOptions, progress: Progress = silent): Promise<AnalysisOutput> {
  const settings = validate(analyzeOptionsSchema, options, "analyze");
  return carryOut(await planAnalysis(settings), settings, progress);
}

export async function carryOut(
  plan: AnalysisPlan,
  settings: AnalyzeSettings,
  progress: Progress,
): Promise<AnalysisOutput> {
  // Before the work, so that a clash costs no time.
  await claimFiles(settings.out, [REPORT_FILE, ...tableNames(settings)]);
  for (const sentence of comparisons(plan.checkpoints)) progress.note(sentence);
  for (const { probe, checkpoint, reason } of plan.untestable) {
    progress.note(`The probe ${probe} is not run on ${checkpoint}: ${reason}.`);
  }

  const analysis = await measure(plan, settings, progress);
  const stopped = analysis.probes.filter(({ note, metric }) => note !== null && metric === "accuracy").length;
  if (stopped > 0)
    progress.note(
      `The SVM did not converge in ${counted(stopped, "case")}, which probes.csv and the figures mark.`,
    );

  // The tables first: they are what took the time.
  const tables = tableFiles(analysis, settings);
  await writeOutputs(settings.out, tables);
  const pictures = await reportFiles(analysis, settings);
  await writeOutputs(settings.out, pictures);
  return {
    ...analysis,
    report: join(settings.out, REPORT_FILE),
    files: Object.keys({ ...tables, ...pictures }),
  };
}
