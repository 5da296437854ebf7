import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { collect, inMemory, type NewList, repeatable } from "../formats/lists.js";
import { type Entry, readEntry } from "./entry.js";
import { checkNamed, fieldNames, type Fields, findFields, hasField, type Named } from "./fields.js";
import { generationSchema } from "./generation.js";
import { type Image, imageFinder } from "./images.js";
import { joinProblem, plainQuestion, problemFinder } from "./join.js";
import { type Row, streamRows } from "./rows.js";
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
  return [...(await collect(streamTraces(file, options, inMemory), inMemory))];
}

/** The same, one at a time. Fields and names depend on all the records, so these are first read into lists. */
export async function* streamTraces(
  file: string,
  options: ReadOptions,
  newList: NewList,
): AsyncIterable<Trace> {
  const { fields = {}, problems: problemsFile, imageRoot } = options;
  const named = checkNamed(fields);
  const rows = await collect(streamRows(file, newList), newList);
  const problemRows =
    problemsFile === undefined ? [] : await collect(streamRows(problemsFile, newList), newList);
  const allRows = repeatable(function* () {
    yield* rows;
    yield* problemRows;
  });
  checkPresent(named, rows, allRows, file);

  const problemOf =
    problemsFile === undefined
      ? undefined
      : problemFinder(
          readEntries(problemRows, named, problemsFile, { response: [], code: [] }),
          problemsFile,
          newList,
        );
  const entries = newList<Entry>();
  const ids = new Set<string | undefined>();
  for (const entry of readEntries(rows, named, file)) {
    entries.push(problemOf ? joinProblem(entry, problemOf(entry)) : entry);
    ids.add(entry.id);
  }
  checkQuestions(entries, allRows);

  const nameOf = traceNamer(ids);
  const findImage = imageFinder();
  for (const entry of entries) {
    const images = await Promise.all(
      entry.images.map((image) => findImage(image, imageRoot ?? entry.folder)),
    );
    yield traceOf(entry, nameOf(entry), images);
  }
}

function* readEntries(
  rows: Iterable<Row>,
  named: Named,
  file: string,
  unread: Partial<Fields> = {},
): Iterable<Entry> {
  const fields = { ...findFields(rows, named), ...unread };
  const folder = dirname(file);
  for (const row of rows) {
    const entry = readEntry(row, fields, folder);
    const isUnnamed = entry.images.length === 0 && named.images === undefined;
    yield row.picture !== undefined && isUnnamed ? { ...entry, images: [row.picture] } : entry;
  }
}

function checkPresent(named: Named, rows: Iterable<Row>, allRows: Iterable<Row>, file: string): void {
  for (const [role, path] of Object.entries(named)) {
    const searched = role === "response" || role === "code" ? rows : allRows;
    if (path !== "" && !hasField(searched, path)) {
      throw new InputError(
        `--field ${role}=${path}: no record of ${file} has that field. ` +
          `The fields are: ${listFields(searched)}. Write a nested one as a.b.`,
      );
    }
  }
}

function checkQuestions(entries: Iterable<Entry>, rows: Iterable<Row>): void {
  let first: Entry | undefined;
  let lacking: Entry | undefined;
  let hasAny = false;
  for (const entry of entries) {
    first ??= entry;
    if (entry.question !== undefined) hasAny = true;
    else if (entry.images.length === 0 && entry.response !== undefined) lacking ??= entry;
  }
  const fault = hasAny ? lacking : first;
  if (fault) {
    throw new InputError(
      `${fault.where}: the question is missing or empty. The file's fields are: ${listFields(rows)}. ` +
        `Fill it in, name it with --field question=NAME, or join a file of problems with --problems FILE.`,
    );
  }
}

function listFields(rows: Iterable<Row>): string {
  const names = fieldNames(rows);
  return names.slice(0, 30).join(", ") + (names.length > 30 ? ", …" : "");
}

/** Names each entry in turn. `7`, `7#2`, `7#3`: the first keeps its name when more samples are appended to the file. */
function traceNamer(written: ReadonlySet<string | undefined>): (entry: Entry) => string {
  const samples = new Map<string, number>();
  let count = 0;
  return (entry) => {
    const row = String(++count);
    const id = entry.id ?? (written.has(row) ? `row-${row}` : row);
    let sample = (samples.get(id) ?? 0) + 1;
    while (sample > 1 && written.has(`${id}#${sample}`)) {
      sample += 1;
    }
    samples.set(id, sample);
    return sample === 1 ? id : `${id}#${sample}`;
  };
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
