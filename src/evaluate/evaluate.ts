import { join, parse } from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../errors.js";
import { alone } from "../formats/alone.js";
import { validate } from "../formats/schema.js";
import { checkOutputs, jsonLines, jsonText, replaceOutputs } from "../formats/writing.js";
import { readJudges } from "../judge/options.js";
import { counted, type Progress, silent } from "../progress.js";
import { readTraces } from "../traces/records.js";
import { quote } from "../traces/row.js";
import { caveats } from "./caveats.js";
import { openExecuted } from "../sandbox/executed.js";
import { type EvaluateOptions, evaluateOptionsSchema, type EvaluateSettings } from "./options.js";
import { materialOf } from "./material.js";
import { readRatings } from "./ratings.js";
import { reportFiles } from "./report.js";
import { type Graded, type GradedFile, gradeTrace, type Score, type ScoredFile } from "./score.js";
import { summarise } from "./summarise.js";
import type { Summary } from "./summary.js";
import { topicColumn } from "./topics.js";

export { type EvaluateOptions, evaluateOptionsSchema };

export interface Evaluation {
  summary: Summary;
  /** One for each record, in the order of the files. */
  scores: Score[];
  /** The path of `report.html`. */
  report: string;
}

/** Grades the final answers in some files of records, counts the code that `execute` could run, and asks any judges. */
export async function evaluate(options: EvaluateOptions, progress: Progress = silent): Promise<Evaluation> {
  const settings = validate(evaluateOptionsSchema, options, "evaluate");
  return alone(settings.out, "evaluate", () => evaluateAll(settings, progress));
}

async function evaluateAll(settings: EvaluateSettings, progress: Progress): Promise<Evaluation> {
  const names = namesOf(settings);
  const judges = await readJudges(settings.judge);
  const files: GradedFile[] = [];
  for (const [index, name] of names.entries()) files.push(await gradeFile(index, name, settings, progress));

  // All that can refuse comes before a judge is paid.
  const { out, sheet: size, seed } = settings;
  const judged = judges.length > 0 ? ["rubrics.jsonl"] : [];
  await checkOutputs(out, ["scores.jsonl", "summary.json", "report.html", ...judged], "evaluate");
  const records = judges.length > 0 || size !== undefined ? files.flatMap(materialOf) : [];
  const ratings = await readRatings(settings.ratings ?? [], records);
  if (size !== undefined)
    await (await import("./sheet.js")).writeSheet(records, { out, size, seed }, progress);
  const rubrics =
    judges.length > 0
      ? await (await import("./judging.js")).addJudgements(records, judges, settings, progress)
      : undefined;

  const summary = summarise(
    files,
    judges.map(({ name }) => name),
    ratings,
  );
  const scores = files.flatMap(({ graded }) => graded.map(({ score }) => score));
  const notices = files.flatMap(({ graded }, index) => caveats(summary.files[index], graded));
  await replaceOutputs(
    out,
    {
      ...(rubrics && { "rubrics.jsonl": jsonLines(rubrics) }),
      "scores.jsonl": jsonLines(scores),
      "summary.json": jsonText(summary),
      ...(await reportFiles(summary, scores, notices)),
    },
    "evaluate",
    progress,
  );
  for (const notice of notices) progress.note(notice);
  return { summary, scores, report: join(settings.out, "report.html") };
}

async function gradeFile(
  index: number,
  name: string,
  settings: EvaluateSettings,
  progress: Progress,
): Promise<GradedFile> {
  const [data, executed, method] = [
    settings.data[index],
    settings.executed?.[index],
    settings.methods?.[index],
  ];
  const traces = await readTraces(data, settings);
  if (traces.every(({ response }) => response === undefined)) {
    throw new InputError(
      `${data} has no responses to grade. Name their field with --field response=NAME, ` +
        "or that of bare programs with --field code=NAME.",
    );
  }
  const recorded = traces.find(({ generation }) => (generation?.method ?? method) !== method)?.generation
    ?.method;
  if (method !== undefined && recorded !== undefined)
    throw new InputError(`--methods gives ${method} for ${data}, which generate wrote with ${recorded}.`);
  const file: ScoredFile = {
    method,
    name,
    traces: new Set(traces.map(({ trace }) => trace)),
    topicColumn: topicColumn(traces, settings.by, data),
    executed: executed === undefined ? undefined : await openExecuted(executed, data),
    isCode: Boolean(settings.fields?.code),
  };

  const advance = progress.task(`Grading ${name}`, traces.length, "records");
  const graded: Graded[] = [];
  for (const trace of traces) {
    graded.push(gradeTrace(trace, file));
    advance(1);
    await setImmediate();
  }
  return { name, data, executed, by: file.topicColumn ?? null, graded };
}

function namesOf({ data, names, executed, methods }: EvaluateSettings): string[] {
  for (const [option, values] of Object.entries({ names, executed, methods })) {
    if (values && values.length !== data.length) {
      throw new InputError(
        `--${option} has ${counted(values.length, "value")} for ${counted(data.length, "file")}. ` +
          "Give one for each file of --data, in the same order.",
      );
    }
  }
  const chosen = names ?? data.map((file) => parse(file).name);
  const repeated = chosen.find((name, index) => chosen.indexOf(name) !== index);
  if (repeated !== undefined) {
    throw new InputError(
      `Two files of --data are named ${quote(repeated)}. Tell them apart with --names A,B.`,
    );
  }
  return chosen;
}
