import { join } from "node:path";
import { untilFault } from "../faults.js";
import { claimFiles } from "../formats/writing.js";
import { CACHE_FILE, openCache } from "../judge/cache.js";
import { Judge, NoVerdict } from "../judge/judge.js";
import type { JudgeSettings } from "../judge/options.js";
import {
  extractRubric,
  judgeAnswer,
  judgeCode,
  judgeText,
  judgeTextCode,
  type Rubric,
} from "../judge/scores.js";
import { counted, type Progress } from "../progress.js";
import { GRADED_MEASURES, type GradedMeasure, type Judged, type JudgedKey } from "./judged.js";
import { type Material, mayHaveAnswer, needsJudge } from "./material.js";
import type { EvaluateSettings } from "./options.js";

/** A line of `rubrics.jsonl`. */
export interface RubricLine extends Rubric {
  problem: string;
  question: string;
  /** Whether a reference solution was there to draw on, and not only the answer. */
  from_solution: boolean;
  /** The judge that wrote it. */
  model_labelled_by: string;
}

/** Adds each judge's scores to the records'. The first judge writes the rubrics that all mark by, and decides FN. */
export async function addJudgements(
  records: readonly Material[],
  choices: readonly JudgeSettings[],
  { out, compareRules }: EvaluateSettings,
  progress: Progress,
): Promise<RubricLine[]> {
  await claimFiles(out, [CACHE_FILE]);
  const cache = await openCache(join(out, CACHE_FILE));
  const judges = choices.map((settings) => new Judge(settings, cache));
  const rubrics = new Map<string, RubricLine>();

  async function rubricOf({ problem, score }: Material): Promise<Rubric> {
    const rubric = await extractRubric(judges[0], problem).catch((error: unknown) => {
      throw error instanceof NoVerdict ? new NoVerdict(`there is no rubric, as ${error.message}`) : error;
    });
    const origin = { from_solution: problem.solution !== undefined, model_labelled_by: choices[0].name };
    rubrics.set(score.problem, { problem: score.problem, question: problem.question, ...rubric, ...origin });
    return rubric;
  }

  try {
    for (const judge of judges) {
      const { name } = judge.settings;
      const advance = progress.task(`Asking ${name}`, records.length, "records");
      await untilFault(records, judge.concurrency, async (record) => {
        const judged = await judgeRecord(judge, record, () => rubricOf(record), compareRules);
        record.score.judged = { ...record.score.judged, [name]: judged };
        const isWrong = record.score.outcome === "CE" || record.score.outcome === "DE";
        if (judge === judges[0] && isWrong && judged.accepted === 1) record.score.outcome = "FN";
        advance(1);
      });
      const { calls, tokens } = judge.usage;
      progress.note(
        `${name}: ${counted(calls, "new call")}${tokens > 0 ? `, ${counted(tokens, "token")}` : ""}.`,
      );
    }
  } finally {
    await Promise.all(judges.map((judge) => judge.close()));
  }
  return [...new Set(records.map(({ score }) => score.problem))].flatMap(
    (problem) => rubrics.get(problem) ?? [],
  );
}

async function judgeRecord(
  judge: Judge,
  material: Material,
  rubricOf: () => Promise<Rubric>,
  compareRules: boolean,
): Promise<Judged> {
  const { response, score, problem, blocks } = material;
  const judged: Judged = {};
  async function measure(key: JudgedKey, ask: () => Promise<number>): Promise<void> {
    judged[key] = await ask().catch((error: unknown) => {
      if (!(error instanceof NoVerdict)) throw error;
      judged.missing = { ...judged.missing, [key]: error.message };
      return null;
    });
  }
  const { text } = response;
  const isEmpty = text.trim() === "";

  const couldBeFalseNegative = score.outcome === "CE" || score.outcome === "DE" || score.outcome === "FN";
  const isOpen = needsJudge(material);
  if (isOpen || (couldBeFalseNegative && mayHaveAnswer(material)))
    await measure("accepted", () => judgeAnswer(judge, problem, text, score.prediction ?? undefined));
  judged.ans_acc = isOpen ? judged.accepted : Number(score.correct);
  if (judged.ans_acc === null) judged.missing = { ...judged.missing, ans_acc: judged.missing?.accepted };

  const ask: Record<GradedMeasure, (rubric?: Rubric) => Promise<number>> = {
    text: (rubric) => judgeText(judge, problem, text, rubric),
    code: (rubric) => judgeCode(judge, problem, blocks, rubric),
    text_code: (rubric) => judgeTextCode(judge, problem, text, rubric),
  };
  for (const name of GRADED_MEASURES.filter((each) => each === "text" || blocks.length > 0)) {
    await measure(name, async () => (isEmpty ? 0 : ask[name](await rubricOf())));
    if (compareRules) await measure(`${name}_without_rules`, async () => (isEmpty ? 0 : ask[name]()));
  }
  return judged;
}
