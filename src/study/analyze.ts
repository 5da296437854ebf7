import { join } from "node:path";
import type { Claim } from "../analysis/claims/claim.js";
import { summarise } from "../analysis/claims/wording.js";
import { measure } from "../analysis/measure.js";
import { type AnalyzeOptions, analyzeOptionsSchema, type AnalyzeSettings } from "../analysis/options.js";
import { type AnalysisPlan, type CheckpointPlan, planAnalysis } from "../analysis/plan.js";
import type { Analysis } from "../analysis/results.js";
import { tableFiles, tableNames } from "../analysis/tables.js";
import { alone } from "../formats/alone.js";
import { validate } from "../formats/schema.js";
import { checkOutputs, recordedOutputs, replaceOutputs, writeOutputs } from "../formats/writing.js";
import { counted, type Progress, silent } from "../progress.js";
import { syntheticNotice } from "../report/figures/caveats.js";
import { REPORT_FILE } from "../report/layout.js";
import { comparisons } from "../report/provenance.js";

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

export function carryOut(
  plan: AnalysisPlan,
  settings: AnalyzeSettings,
  progress: Progress,
): Promise<AnalysisOutput> {
  return alone(settings.out, "analyze", () => measureAndWrite(plan, settings, progress));
}

async function measureAndWrite(
  plan: AnalysisPlan,
  settings: AnalyzeSettings,
  progress: Progress,
): Promise<AnalysisOutput> {
  const names = tableNames(settings);
  // Before the work, so that a clash costs no time.
  await checkOutputs(
    settings.out,
    [REPORT_FILE, ...names, ...(await earlierFigures(settings.out))],
    "analyze",
  );
  for (const sentence of comparisons(plan.checkpoints.map(({ checkpoint }) => checkpoint)))
    progress.note(sentence);
  if (settings.only.includes("probes"))
    for (const sentence of plan.checkpoints.flatMap(omissions)) progress.note(sentence);

  // Loading the chart libraries takes as long as starting the workers.
  const [analysis, { reportFiles }] = await Promise.all([
    measure(plan, settings, progress),
    import("../report/report.js"),
  ]);
  const scores = [...analysis.probes, ...analysis.controls.probes, ...analysis.symbols.probes];
  const stopped = scores.filter(({ note, metric }) => note !== null && metric === "accuracy").length;
  if (stopped > 0)
    progress.note(
      `The SVM did not converge in ${counted(stopped, "case")}, which probes.csv and the figures mark.`,
    );

  // The tables first: they are what took the time.
  const tables = tableFiles(analysis, names);
  await replaceOutputs(settings.out, tables, "analyze", progress);
  const pictures = await reportFiles(analysis, settings);
  await writeOutputs(settings.out, pictures, "analyze");
  announce(analysis.claims, plan, progress);
  return {
    ...analysis,
    report: join(settings.out, REPORT_FILE),
    files: Object.keys({ ...tables, ...pictures }),
  };
}

/** The figures that a report in this folder is likely to replace: their names are known only after the analysis. */
async function earlierFigures(out: string): Promise<string[]> {
  return (await recordedOutputs(out, "analyze")).filter((name) => name.startsWith("figures/"));
}

/** The verdicts, as the last thing that a command says. */
export function announce(claims: readonly Claim[], { checkpoints }: AnalysisPlan, progress: Progress): void {
  const notices = syntheticNotice(checkpoints.map(({ checkpoint }) => checkpoint));
  if (claims.length > 0) progress.note(summarise(claims, notices));
}

/** The probes that cannot be run on a checkpoint, and why. */
function omissions({ checkpoint: { name }, untestable, uncontrolled, symbols }: CheckpointPlan): string[] {
  const sentences = [...untestable, ...uncontrolled].map(
    ({ probe, reason }) => `The probe ${probe} is not run on ${name}: ${reason}.`,
  );
  const unprobed = symbols.symbols.flatMap(({ count: { symbol, note } }) =>
    note ? [`${symbol} (${note})`] : [],
  );
  if (unprobed.length > 0) sentences.push(`These symbols are not probed on ${name}: ${unprobed.join(", ")}.`);
  if (symbols.modalities.length > 0 && symbols.symbols.length === 0)
    sentences.push(
      `No symbol is probed on ${name}: no trace has both a question and every kind of pooled row.`,
    );
  return sentences;
}
