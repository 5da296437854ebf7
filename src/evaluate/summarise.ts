import { basename } from "node:path";
import { version } from "../package.js";
import type { Method } from "../traces/generation.js";
import { complementarityOf, curvesOf, votesOf } from "./curves.js";
import { summarisePaths } from "./outcomes.js";
import type { GradedFile } from "./score.js";
import { costOf, type FileSummary, type Summary, tally, tallyTopics } from "./summary.js";

export function summarise(graded: readonly GradedFile[]): Summary {
  const votes = graded.map((file) => votesOf(file.graded));
  const files = graded.map(({ name, data, by, graded: own }, index): FileSummary => {
    const scores = own.map(({ score }) => score);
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
      paths: summarisePaths(scores, false),
      by,
      topics: by === null ? [] : tallyTopics(scores),
    };
  });
  const complementarity = pairsOf(files, "cot", "pal").flatMap(([cot, pal]) => {
    const curves = complementarityOf(votes[cot], votes[pal]);
    return curves ? [{ cot: files[cot].name, pal: files[pal].name, curves }] : [];
  });
  return { stepscope: version, files, complementarity };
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
