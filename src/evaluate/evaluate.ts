import { basename, join, parse } from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../errors.js";
import { validate } from "../formats/schema.js";
import { jsonLines, jsonText, writeOutputs } from "../formats/writing.js";
import { version } from "../package.js";
import { counted, type Progress, silent } from "../progress.js";
import { readTraces } from "../traces/records.js";
import { quote } from "../traces/row.js";
import { caveats } from "./caveats.js";
import { openExecuted } from "../sandbox/executed.js";
import { type EvaluateOptions, evaluateOptionsSchema, type EvaluateSettings } from "./options.js";
import { scoresPage } from "./report.js";
import { type Score, type ScoredFile, scoreTrace } from "./score.js";
import { type FileSummary, type Summary, tally, tallyTopics } from "./summary.js";
import { topicColumn } from "./topics.js";

export { type EvaluateOptions, evaluateOptionsSchema };

export interface Evaluation {
  summary: Summary;
  /** One for each record, in the order of the files. */
  scores: Score[];
  /** The path of `report.html`. */
  report: string;
}

/** Grades the final answers in some files of records, and counts the code that `execute` could run. */
export async function evaluate(options: EvaluateOptions, progress: Progress = silent): Promise<Evaluation> {
  const settings = validate(evaluateOptionsSchema, options, "evaluate");
  const names = namesOf(settings);
  const graded: GradedFile[] = [];
  for (const [index, data] of settings.data.entries()) {
    graded.push(await gradeFile(data, names[index], settings.executed?.[index], settings, progress));
  }

  const summary = { stepscope: version, files: graded.map(({ file }) => file) };
  const scores = graded.flatMap((file) => file.scores);
  await writeOutputs(settings.out, {
    "scores.jsonl": jsonLines(scores),
    "summary.json": jsonText(summary),
    "report.html": scoresPage(summary, scores),
  });
  for (const caveat of summary.files.flatMap((file) => caveats(file, scores))) progress.note(caveat);
  return { summary, scores, report: join(settings.out, "report.html") };
}

interface GradedFile {
  file: FileSummary;
  scores: Score[];
}

async function gradeFile(
  data: string,
  name: string,
  executed: string | undefined,
  settings: EvaluateSettings,
  progress: Progress,
): Promise<GradedFile> {
  const traces = await readTraces(data, settings);
  if (traces.every(({ response }) => response === undefined)) {
    throw new InputError(
      `${data} has no responses to grade. Name their field with --field response=NAME, ` +
        "or that of bare programs with --field code=NAME.",
    );
  }
  const file: ScoredFile = {
    name,
    traces: new Set(traces.map(({ trace }) => trace)),
    topicColumn: topicColumn(traces, settings.by, data),
    executed: executed === undefined ? undefined : await openExecuted(executed, data),
    isCode: Boolean(settings.fields?.code),
  };

  const advance = progress.task(`Grading ${name}`, traces.length, "records");
  const scores: Score[] = [];
  for (const trace of traces) {
    scores.push(scoreTrace(trace, file));
    advance(1);
    await setImmediate();
  }
  const by = file.topicColumn ?? null;
  const topics = by === null ? [] : tallyTopics(scores);
  return { file: { name, data: basename(data), ...tally(scores), by, topics }, scores };
}

function namesOf({ data, names, executed }: EvaluateSettings): string[] {
  for (const [option, values] of Object.entries({ names, executed })) {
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
