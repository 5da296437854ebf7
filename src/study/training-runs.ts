import { InputError } from "../errors.js";
import { savedCheckpoints } from "../train/run-folder.js";
import type { Entry } from "./study-file.js";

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
    const saved = await savedCheckpoints(run);
    if (saved.length === 0)
      throw new InputError(`The checkpoint ${entry.name} names ${run}, which has no checkpoint-N folders.`);
    for (const { step, path } of saved)
      expanded.push({ ...entry, name: `${entry.name}-${step}`, [key]: path });
  }
  return expanded;
}
