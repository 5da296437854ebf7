import { readFile } from "node:fs/promises";
import { digestOfFile } from "../formats/digest.js";
import { type Content, jsonLines } from "../formats/writing.js";
import { problemRecord } from "../solve/tasks.js";
import { imageFile } from "./examples.js";
import type { Outcome } from "./loop.js";
import { imageExtension, type Problem } from "./problems.js";
import type { Division } from "./recipe.js";

export const OUTCOMES_FILE = "outcomes.jsonl";

export const setFile = (name: string): string => `${name}.jsonl`;

/**
 * The sets with their images, and what became of each record. A set's records have no `generation`, so that training
 * and `extract` both put the bare problem before a solution, and not the generator's instructions or an earlier error.
 */
export async function setFiles(
  { sets }: Division,
  outcomes: ReadonlyMap<Problem, Outcome>,
  model: string,
): Promise<Record<string, Content>> {
  const images: Record<string, Content> = {};
  async function copied(path: string): Promise<string> {
    const name = imageFile({ digest: await digestOfFile(path) }, await imageExtension(path));
    images[name] = (async function* () {
      yield await readFile(path);
    })();
    return name;
  }

  const files: Record<string, Content> = {};
  const places = new Map<Problem, string>();
  for (const [name, problems] of Object.entries(sets)) {
    const records: object[] = [];
    for (const problem of problems) {
      const { status, rounds = [] } = outcomes.get(problem) ?? {};
      const kept = status === "kept" ? rounds.at(-1) : undefined;
      records.push({
        ...problemRecord(problem.trace, await Promise.all(problem.trace.images.map(copied))),
        ...(kept && {
          model,
          response: kept.response,
          build_scores: { round: rounds.length, ...kept.scores },
        }),
      });
      places.set(problem, name);
    }
    files[setFile(name)] = jsonLines(records);
  }
  const lines = [...outcomes].map(([problem, outcome]) => ({
    id: problem.trace.trace,
    set: places.get(problem) ?? null,
    ...outcome,
  }));
  return { ...images, ...files, [OUTCOMES_FILE]: jsonLines(lines) };
}
