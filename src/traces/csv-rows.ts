import { pipeline } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import { InputError } from "../errors.js";
import { type List, type NewList, repeatable } from "../formats/lists.js";
import { LARGEST } from "../largest.js";
import { counted } from "../progress.js";
import { textParts } from "../text.js";
import { Column } from "./csv-column.js";
import { quote, type Row } from "./row.js";

interface Line {
  cells: string[];
  /** Where the row starts; a quoted cell may run over several lines. */
  number: number;
}

interface Dialect {
  separator: string;
  /** Whether a space follows each separator, as people type it. */
  isSpaced: boolean;
}

/** The characters that the dialect is told from. */
const TOP = 10_000;

const SEPARATORS = [",", ";", "\t", "|"];
const NEWLINE = /\r\n?|\n/g;

/** The rows of a table with a header. An empty cell is left out, and each column has one type. */
export async function* csvRows(file: string, newList: NewList): AsyncIterable<Row> {
  const lines = newList<Line>();
  const { separator } = await readLines(file, lines);
  if (lines.length === 0) {
    return;
  }
  const at = headerIndex(lines);
  const [header] = lines.slice(at, at + 1);
  const names = columnNames(header, file);
  const columns = names
    .map((name, index) => ({ name, index, column: new Column() }))
    .filter(({ name }) => name !== "");
  const body = repeatable(function* () {
    for (const line of lines) if (line.number > header.number) yield line;
  });
  for (const line of body) {
    checkWidth(line, names.length, separator, file);
    for (const { index, column } of columns) column.add(line.cells[index]);
  }
  for (const { cells } of body) for (const { index, column } of columns) column.compare(cells[index]);
  const hasDecimalCommas = columns.some(({ column }) => column.showsDecimalCommas(separator));
  for (const { cells, number } of body) {
    const present = columns.filter(({ index }) => cells[index] !== "");
    yield {
      value: Object.fromEntries(
        present.map(({ name, index, column }) => [name, column.read(cells[index], separator)]),
      ),
      where: `${file}, line ${number}`,
      written: Object.fromEntries(present.map(({ name, index }) => [name, cells[index]])),
      ...(hasDecimalCommas && { hasDecimalCommas }),
    };
  }
}

/** The commonest separator of the first line that has one: a header, whose names seldom hold punctuation. */
function dialectOf(text: string): Dialect {
  const top = text.slice(0, TOP).replace(/"[^"]*"/g, "");
  const header = top.split(NEWLINE).find((line) => !line.startsWith("#") && /[,;\t|]/.test(line)) ?? "";
  const counts = SEPARATORS.map((separator) => header.split(separator).length);
  const separator = SEPARATORS[counts.indexOf(Math.max(...counts))];
  const [, ...later] = header.split(separator);
  return {
    separator,
    isSpaced: separator !== "\t" && later.length > 0 && later.every((name) => name.startsWith(" ")),
  };
}

/** Adds those that hold anything to `lines`. */
async function readLines(file: string, lines: List<Line>): Promise<Dialect> {
  const parts = textParts(file);
  let top = "";
  while (top.length < TOP) {
    const { value } = await parts.next();
    if (value === undefined) break;
    top += value;
  }
  const dialect = dialectOf(top);
  let number = 1;
  const parser = parse({
    delimiter: dialect.separator,
    ltrim: dialect.isSpaced,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    max_record_size: LARGEST.record,
    on_record: (cells: string[]) => {
      const line = { cells, number };
      if (filled(line) > 0 && !isSeparatorHint(line)) lines.push(line);
      number += cells.join().split(NEWLINE).length;
      return null;
    },
  });
  try {
    parser.write(top);
    await pipeline(parts, parser);
  } catch (error) {
    if (!(error instanceof CsvError)) {
      throw error;
    }
    if (error.code === "CSV_MAX_RECORD_SIZE") {
      throw new InputError(
        `${file}, line ${number}: this row has over ${counted(LARGEST.record, "character")}. Look for a missing quote.`,
      );
    }
    throw new InputError(
      `${file}, line ${number}: a quote in this row is misplaced or never closed. ` +
        `Wrap the whole cell in quotes, with no space outside them, and double each quote inside it.`,
    );
  }
  return dialect;
}

function filled(line: Line): number {
  return line.cells.filter((cell) => cell.trim() !== "").length;
}

/** Excel's `sep=;`. */
function isSeparatorHint(line: Line): boolean {
  return line.number === 1 && line.cells[0] === "sep=";
}

/** Above a table of several columns, a row with one cell is a title. */
function headerIndex(lines: List<Line>): number {
  const top = lines.slice(0, 6);
  const index = top.findIndex((line) => filled(line) > 1);
  if (index <= 0) return 0;
  for (const { cells, number } of lines) if (number >= top[index].number && cells.length <= 1) return 0;
  return index;
}

/** A column without a name, such as pandas' index, has the name "". */
function columnNames(header: Line, file: string): string[] {
  const names = header.cells.map((cell) => cell.trim());
  const places = new Map(names.map((name, index) => [name, index]));
  const repeated = names.find((name, index) => name !== "" && places.get(name) !== index);
  if (repeated !== undefined) {
    throw new InputError(
      `${file}, line ${header.number}: two columns are named ${quote(repeated)}. ` +
        `Start the table with a header that names each column once.`,
    );
  }
  return names;
}

function checkWidth(line: Line, width: number, separator: string, file: string): void {
  if (line.cells.length < width || line.cells.slice(width).some((cell) => cell.trim() !== "")) {
    throw new InputError(
      `${file}, line ${line.number}: this row has ${line.cells.length} cells but the header has ${width}. ` +
        `Give every row one cell per column, and quote cells that hold ${quote(separator)} or a line break.`,
    );
  }
}
