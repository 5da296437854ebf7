import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { type Entry, readEntry } from "./entry.js";
import { checkNamed, fieldNames, type Fields, findFields, hasField, type Named } from "./fields.js";
import { generationSchema } from "./generation.js";
import { type Image, imageFinder } from "./images.js";
import { joinProblem, matchProblems, plainQuestion } from "./join.js";
import { readRows, type Row } from "./rows.js";
import type { Trace } from "./trace.js";

/** The options of every command that reads records. */
export const readOptionsSchema = z.strictObject({
  /** `--field`: a name or dotted path for each role that has an unusual one, such as `{ response: "a.b" }`. */
  fields: z.record(z.string(), z.string()).optional(),
  /** A file of problems, joined on `id`. */
  problems: z.string().optional(),
  /** What image paths are relative to; by default the folder of the file that names them. */
  imageRoot: z.string().optional(),
});

export type ReadOptions = z.input<typeof readOptionsSchema>;

/**
 * One trace for each record, in order. A record with neither question nor response, such as a line of
 * settings, comes back with an empty question, so that it is counted among the skipped.
 */
export async function readTraces(file: string, options: ReadOptions = {}): Promise<Trace[]> {
  const { fields = {}, problems: problemsFile, imageRoot } = options;
  const named = checkNamed(fields);
  const rows = await readRows(file);
  const problemRows = problemsFile === undefined ? [] : await readRows(problemsFile);
  checkPresent(named, rows, problemRows, file);

  const own = readEntries(rows, named);
  const problems =
    problemsFile === undefined ? [] : matchProblems(own, readProblems(problemRows, named), problemsFile);
  const entries =
    problems.length === 0 ? own : own.map((entry, index) => joinProblem(entry, problems[index]));
  checkQuestions(entries, [...rows, ...problemRows]);

  const names = traceNames(entries);
  const findImage = imageFinder();
  const traces: Trace[] = [];
  for (const [index, entry] of entries.entries()) {
    const source = problems.at(index)?.images.length ? problemsFile : file;
    const root = imageRoot ?? entry.folder ?? dirname(source ?? file);
    const images = await Promise.all(entry.images.map((image) => findImage(image, root)));
    traces.push(traceOf(entry, names[index], images));
  }
  return traces;
}

function readEntries(rows: Row[], named: Named, unread: Partial<Fields> = {}): Entry[] {
  const fields = { ...findFields(rows, named), ...unread };
  return rows.map((row) => {
    const entry = readEntry(row, fields);
    const isUnnamed = entry.images.length === 0 && named.images === undefined;
    return row.picture !== undefined && isUnnamed ? { ...entry, images: [row.picture] } : entry;
  });
}

function readProblems(rows: Row[], named: Named): Entry[] {
  return readEntries(rows, named, { response: [], code: [] });
}

function checkPresent(named: Named, rows: Row[], problemRows: Row[], file: string): void {
  for (const [role, path] of Object.entries(named)) {
    const searched = role === "response" || role === "code" ? rows : [...rows, ...problemRows];
    if (path !== "" && !hasField(searched, path)) {
      throw new InputError(
        `--field ${role}=${path}: no record of ${file} has that field. ` +
          `The fields are: ${listFields(searched)}. Write a nested one as a.b.`,
      );
    }
  }
}

function checkQuestions(entries: Entry[], rows: Row[]): void {
  const lacking = entries.filter((entry) => entry.question === undefined && entry.images.length === 0);
  const isAll = entries.every((entry) => entry.question === undefined);
  const fault = isAll ? entries[0] : lacking.find((entry) => entry.response !== undefined);
  if (fault) {
    throw new InputError(
      `${fault.where}: the question is missing or empty. The file's fields are: ${listFields(rows)}. ` +
        `Fill it in, name it with --field question=NAME, or join a file of problems with --problems FILE.`,
    );
  }
}

function listFields(rows: Row[]): string {
  const names = fieldNames(rows);
  return names.slice(0, 30).join(", ") + (names.length > 30 ? ", …" : "");
}

/** `7`, `7#2`, `7#3`: the first keeps its name when more samples are appended to the file. */
function traceNames(entries: Entry[]): string[] {
  const written = new Set(entries.map((entry) => entry.id));
  const samples = new Map<string, number>();
  return entries.map((entry, index) => {
    const row = String(index + 1);
    const id = entry.id ?? (written.has(row) ? `row-${row}` : row);
    let sample = (samples.get(id) ?? 0) + 1;
    while (sample > 1 && written.has(`${id}#${sample}`)) {
      sample += 1;
    }
    samples.set(id, sample);
    return sample === 1 ? id : `${id}#${sample}`;
  });
}

function traceOf(entry: Entry, trace: string, images: Image[]): Trace {
  const { system, question = "", options, response, answer, labels } = entry;
  const { generation: recorded, ...otherLabels } = labels;
  const generation = generationSchema.safeParse(recorded).data;
  const problem = JSON.stringify([plainQuestion(question), images.map((image) => image.identity)]);
  return {
    trace,
    group: createHash("sha256").update(problem).digest("hex").slice(0, 16),
    ...(system ? { system } : {}),
    question,
    options,
    images: images.map((image) => image.path),
    ...(response === undefined ? {} : { response }),
    ...(answer === undefined ? {} : { answer }),
    ...(generation ? { generation, labels: otherLabels } : { labels }),
  };
}
