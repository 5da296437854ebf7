import { basename } from "node:path";
import { version } from "../package.js";
import type { Method } from "../traces/generation.js";
import { complementarityOf, curvesOf, votesOf } from "./curves.js";
import { codeAblations, judgeAgreements, summariseJudged } from "./judged-summary.js";
import { summarisePaths } from "./outcomes.js";
import { raterAgreements, type Ratings } from "./ratings.js";
import type { GradedFile } from "./score.js";
import { byTopic, costOf, type FileSummary, type Summary, tally } from "./summary.js";

export function summarise(
  graded: readonly GradedFile[],
  judges: string[],
  ratings: readonly Ratings[],
): Summary {
  const scoresOf = graded.map((file) => file.graded.map(({ score }) => score));
  const votes = graded.map((file) => votesOf(file.graded));
  const files = graded.map(({ name, data, by, graded: own }, index): FileSummary => {
    const scores = scoresOf[index];
    const records = own.map(({ response }) => response.record);
    return {
      name,
      data: basename(data),
      model: shared(records.map(({ labels }) => (typeof labels.model === "string" ? labels.model : null))),
      method: shared(scores.map(({ method }) => method)),
      tool: shared(records.map(({ generation }) => generation?.tool ?? null)),
      ...tally(scores),
      cost: costOf(scores),
      curves: curvesOf(votes[index]),
      paths: summarisePaths(scores, judges.length > 0),
      judged: judges.map((judge) => summariseJudged(judge, scores, by !== null)),
      by,
      topics: by === null ? [] : byTopic(scores, tally),
    };
  });
  const complementarity = pairsOf(files, "cot", "pal").flatMap(([cot, pal]) => {
    const curves = complementarityOf(votes[cot], votes[pal]);
    return curves ? [{ cot: files[cot].name, pal: files[pal].name, curves }] : [];
  });
  const ablations = pairsOf(files, "interleaved", "text-only").flatMap(([a, b]) =>
    codeAblations(
      { with_code: files[a].name, without_code: files[b].name },
      [scoresOf[a], scoresOf[b]],
      judges,
    ),
  );
  return {
    stepscope: version,
    files,
    complementarity,
    code_ablations: ablations,
    judges,
    judge_agreement: judgeAgreements(judges, scoresOf.flat()),
    rater_agreement: raterAgreements(ratings, judges),
  };
}

function shared<Value>(values: (Value | null)[]): Value | null {
  return new Set(values).size === 1 ? values[0] : null;
}

/** The indices of each two files that have these methods and one model. */
function pairsOf(files: readonly FileSummary[], first: Method, second: Method): [number, number][] {
  const having = (method: Method): number[] =>
    [...files.keys()].filter((index) => files[index].method === method);
  return having(first).flatMap((a) =>
    having(second).flatMap((b): [number, number][] => (files[a].model === files[b].model ? [[a, b]] : [])),
  );
}
