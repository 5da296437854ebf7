import { InputError } from "../errors.js";
import { Groups, type NewList } from "../formats/lists.js";
import type { Entry } from "./entry.js";
import { withoutPlaceholders } from "./prompt.js";
import { quote } from "./row.js";

/** A question without the differences that come from how it was stored. */
export function plainQuestion(question: string): string {
  return withoutPlaceholders(question).normalize().replace(/\s+/g, " ").trim();
}

/** Finds an entry's problem. Ids must be written: row numbers that start at 0 in one file would mismatch. */
export function problemFinder(
  problems: Iterable<Entry>,
  problemsFile: string,
  newList: NewList,
): (entry: Entry) => Entry {
  const byId = new Groups<Entry>(newList);
  let example: string | undefined;
  for (const problem of problems) {
    const id = writtenId(problem);
    example ??= id;
    const earlier = byId.get(id).at(0);
    if (!earlier) byId.add(id, problem);
    else if (statement(earlier) !== statement(problem)) {
      throw new InputError(
        `${problem.where}: another problem has the id ${quote(id)} (${earlier.where}). Give each its own id.`,
      );
    }
  }
  return (entry) => {
    const problem = byId.get(writtenId(entry)).at(0);
    if (!problem) {
      throw new InputError(
        `${entry.where}: no problem in ${problemsFile} has the id ${quote(entry.id)}; its ids look like ` +
          `${quote(example)}. Check --problems, or name the field to join on with --field id=NAME.`,
      );
    }
    return problem;
  };
}

/** The problem supplies the question, choices, images and answer, and never the response. */
export function joinProblem(entry: Entry, problem: Entry): Entry {
  // A question stored beside a response often has instructions around it.
  const [asked, posed] = [entry, problem].map(({ question }) => plainQuestion(question ?? ""));
  if (!asked.includes(posed) && !posed.includes(asked)) {
    throw new InputError(
      `${entry.where}: the question differs from that of id ${quote(entry.id)} in ${problem.where} ` +
        `(${quote(asked)}, ${quote(posed)}). Check that both files use the same ids.`,
    );
  }
  if (entry.answer && problem.answer && entry.answer.trim() !== problem.answer.trim()) {
    throw new InputError(
      `${entry.where}: the answer ${quote(entry.answer)} differs from ${quote(problem.answer)} in ` +
        `${problem.where}. If it is the model's answer, rename its field; if not, check the ids.`,
    );
  }
  return {
    ...entry,
    system: entry.system ?? problem.system,
    question: problem.question ?? entry.question,
    options: problem.options.length > 0 ? problem.options : entry.options,
    ...(problem.images.length > 0 && { images: problem.images, folder: problem.folder }),
    answer: problem.answer ?? entry.answer,
    labels: { ...problem.labels, ...entry.labels },
  };
}

function statement({ question, options, images, answer }: Entry): string {
  return JSON.stringify([question, options, images, answer]);
}

function writtenId(entry: Entry): string {
  if (entry.id === undefined) {
    throw new InputError(
      `${entry.where}: this record has no id, which --problems joins on. Add one, or name it with --field id=NAME.`,
    );
  }
  return entry.id;
}
