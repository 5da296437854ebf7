import { join } from "node:path";
import { evaluate, type Evaluation } from "../evaluate/evaluate.js";
import { labelsOf } from "../evaluate/labels.js";
import { jsonLines, writeOutputs } from "../formats/writing.js";
import type { Progress } from "../progress.js";
import { execute, type Execution } from "../sandbox/execute.js";
import type { Study } from "./stages.js";

export interface Scoring {
  executions: Execution[];
  evaluation: Evaluation | undefined;
  /** For each file of traces, the table that gives its traces their scores as labels. */
  labelFiles: Map<string, string>;
}

/** Runs and grades a study's traces, as far as it asks for that. */
export async function scoreStudy(study: Study, progress: Progress): Promise<Scoring> {
  const executions: Execution[] = [];
  for (const execution of study.executions) executions.push(await execute(execution, progress));
  const labelFiles = new Map<string, string>();
  if (!study.evaluation) return { executions, evaluation: undefined, labelFiles };

  const evaluation = await evaluate(study.evaluation, progress);
  const { data, out } = study.evaluation;
  for (const [index, { name }] of evaluation.summary.files.entries()) {
    const labels = evaluation.scores
      .filter((score) => score.name === name)
      .map((score) => labelsOf(score, evaluation.summary.judges.at(0)));
    await writeOutputs(out, { [`labels/${name}.jsonl`]: jsonLines(labels) });
    labelFiles.set(data[index], join(out, "labels", `${name}.jsonl`));
  }
  progress.note(`Scores: ${evaluation.report}`);
  return { executions, evaluation, labelFiles };
}
