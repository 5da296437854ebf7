import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../errors.js";
import type { StudyFile } from "./study-file.js";

type Entry = StudyFile["checkpoints"][number];

const EVERY_STEP = /(?<=^|[/\\])checkpoint-\*[/\\]?$/;

/**
 * A checkpoint whose `model` or `adapter` ends in `checkpoint-*` stands for each such folder that a trainer saved,
 * in the order of their steps. `beside` resolves a path in the study file.
 */
export async function expandTrainingRuns(
  entries: readonly Entry[],
  beside: (path: string) => string,
): Promise<Entry[]> {
  const expanded: Entry[] = [];
  for (const entry of entries) {
    const key = ["model", "adapter"].find(
      (each) => typeof entry[each] === "string" && EVERY_STEP.test(entry[each]),
    );
    if (key === undefined) {
      expanded.push(entry);
      continue;
    }
    const run = beside(String(entry[key]).replace(EVERY_STEP, ""));
    const steps = (existsSync(run) ? await readdir(run) : []).flatMap(
      (name) => /^checkpoint-(\d+)$/.exec(name)?.[1] ?? [],
    );
    if (steps.length === 0)
      throw new InputError(`The checkpoint ${entry.name} names ${run}, which has no checkpoint-N folders.`);
    for (const step of steps.sort((a, b) => Number(a) - Number(b))) {
      expanded.push({ ...entry, name: `${entry.name}-${step}`, [key]: join(run, `checkpoint-${step}`) });
    }
  }
  return expanded;
}
