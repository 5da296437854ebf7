import { basename } from "node:path";
import { fileTypeFromFile } from "file-type";
import { sameAnswer } from "../evaluate/same-answer.js";
import { usableReference } from "../evaluate/score.js";
import { topicColumn, topicOf } from "../evaluate/topics.js";
import { groupBy } from "../numerics/sampling.js";
import { isProblem } from "../solve/tasks.js";
import { readTraces } from "../traces/records.js";
import type { Trace } from "../traces/trace.js";
import type { BuildSettings } from "./options.js";

/** A record of the input. */
export interface Problem {
  trace: Trace;
  topic: string;
  /** Why it cannot be used, where it cannot. */
  skipped?: string;
}

const NO_TOPIC = "(none)";

export const hasDiagram = ({ trace }: Problem): boolean => trace.images.length > 0;

/** All records of all files, in order, each with a name of its own. */
export async function readProblems(settings: BuildSettings): Promise<Problem[]> {
  const problems: Problem[] = [];
  const names = new Set<string>();
  for (const [index, file] of settings.data.entries()) {
    const traces = await readTraces(file, settings);
    const column = topicColumn(traces, settings.by, file);
    for (const trace of traces) {
      while (names.has(trace.trace)) trace.trace += `@${index + 1}`;
      names.add(trace.trace);
      problems.push({ trace, topic: topicOf(trace, column) ?? NO_TOPIC, skipped: await faultOf(trace) });
    }
  }
  skipRepeats(problems.filter(({ skipped }) => skipped === undefined));
  return problems;
}

async function faultOf(trace: Trace): Promise<string | undefined> {
  if (!isProblem(trace)) return "no question";
  // A record can name any path, and a dataset is made to be handed on.
  for (const image of trace.images) {
    if ((await imageExtension(image)) === undefined)
      return `the image ${basename(image)} is missing or no image; --image-root names the images' folder`;
  }
  return usableReference(trace).unscored;
}

/** By the file's content, since an image that came out of a Parquet file has no name. */
export async function imageExtension(path: string): Promise<string | undefined> {
  const type = await fileTypeFromFile(path).catch(() => undefined);
  return type?.mime.startsWith("image/") ? type.ext : undefined;
}

function skipRepeats(problems: Problem[]): void {
  const referenceOf = ({ trace }: Problem): string => usableReference(trace).reference ?? "";
  for (const [first, ...repeats] of groupBy(problems, ({ trace }) =>
    JSON.stringify([trace.group, trace.options]),
  ).values()) {
    for (const repeat of repeats) {
      repeat.skipped = "an earlier record has the same problem";
      const [one, other] = [first, repeat].map(referenceOf);
      if (one !== other && !sameAnswer(other, one, first.trace.options))
        first.skipped = "a later record has the same problem with another answer";
    }
  }
}
