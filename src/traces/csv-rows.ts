import { CsvError, parse } from "csv-parse/sync";
import { InputError } from "../errors.js";
import { LARGEST } from "../largest.js";
import { counted } from "../progress.js";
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

/** 1,234 could be either side of a thousand; 0,5 shows that commas are decimal. */
const DECIMAL_COMMA = /^[-−]?(0,\d+|\d+,(?!\d{3}$)\d+)$/;

const SEPARATORS = [",", ";", "\t", "|"];
const NEWLINE = /\r\n?|\n/g;

/** The rows of a table with a header. An empty cell is left out, and each column has one type. */
export function csvRows(text: string, file: string): Row[] {
  const dialect = dialectOf(text);
  const { separator } = dialect;
  const lines = readLines(text, dialect, file).filter((line) => filled(line) > 0 && !isSeparatorHint(line));
  if (lines.length === 0) {
    return [];
  }
  const [header, ...body] = lines.slice(headerIndex(lines));
  const names = columnNames(header, file);
  for (const line of body) {
    checkWidth(line, names.length, separator, file);
  }
  const columns = names
    .map((name, index) => ({ name, cells: body.map((line) => line.cells.at(index) ?? "") }))
    .filter(({ name }) => name !== "")
    .map((column) => ({ ...column, values: typed(column.cells, separator !== ",") }));
  const hasDecimalCommas = columns.some(({ cells }) => showsDecimalCommas(cells, separator));
  return body.map((line, row) => {
    const present = columns.filter(({ cells }) => cells[row] !== "");
    return {
      value: Object.fromEntries(present.map(({ name, values }) => [name, values[row]])),
      where: `${file}, line ${line.number}`,
      written: Object.fromEntries(present.map(({ name, cells }) => [name, cells[row]])),
      ...(hasDecimalCommas && { hasDecimalCommas }),
    };
  });
}

/** The commonest separator of the first line that has one: a header, whose names seldom hold punctuation. */
function dialectOf(text: string): Dialect {
  const top = text.slice(0, 10_000).replace(/"[^"]*"/g, "");
  const header = top.split(NEWLINE).find((line) => !line.startsWith("#") && /[,;\t|]/.test(line)) ?? "";
  const counts = SEPARATORS.map((separator) => header.split(separator).length);
  const separator = SEPARATORS[counts.indexOf(Math.max(...counts))];
  const [, ...later] = header.split(separator);
  return {
    separator,
    isSpaced: separator !== "\t" && later.length > 0 && later.every((name) => name.startsWith(" ")),
  };
}

function readLines(text: string, { separator, isSpaced }: Dialect, file: string): Line[] {
  const lines: Line[] = [];
  let number = 1;
  try {
    parse(text, {
      delimiter: separator,
      ltrim: isSpaced,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      max_record_size: LARGEST.record,
      on_record: (cells: string[]) => {
        lines.push({ cells, number });
        number += cells.join().split(NEWLINE).length;
        return null;
      },
    });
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
  return lines;
}

function filled(line: Line): number {
  return line.cells.filter((cell) => cell.trim() !== "").length;
}

/** Excel's `sep=;`. */
function isSeparatorHint(line: Line): boolean {
  return line.number === 1 && line.cells[0] === "sep=";
}

/** Above a table of several columns, a row with one cell is a title. */
function headerIndex(lines: Line[]): number {
  const index = lines.slice(0, 6).findIndex((line) => filled(line) > 1);
  const isTable = index > 0 && lines.slice(index).every((line) => line.cells.length > 1);
  return isTable ? index : 0;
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

/** Between commas a quoted "1,2" is usually a list, unless its column would otherwise be one of numbers. */
function showsDecimalCommas(cells: string[], separator: string): boolean {
  if (!cells.some((cell) => DECIMAL_COMMA.test(cell.trim()))) return false;
  return separator !== "," || typed(cells, true).some((value) => typeof value === "number");
}

/** A column is boolean or numeric only if all of it is, so that "12" stays text beside "007". */
function typed(cells: string[], allowsDecimalComma: boolean): unknown[] {
  const trimmed = cells.map((cell) => cell.trim().replace(/^−/, "-"));
  const spellings = [...new Set(trimmed)].filter((cell) => cell !== "");
  if (spellings.length === 0) {
    return cells;
  }
  if (spellings.every((cell) => /^(true|false)$/i.test(cell))) {
    return trimmed.map((cell) => (cell === "" ? null : cell.toLowerCase() === "true"));
  }
  const decimalComma = allowsDecimalComma && spellings.some((cell) => DECIMAL_COMMA.test(cell));
  const withPoint = (cell: string): string => (decimalComma ? cell.replace(",", ".") : cell);
  const numerals = spellings.map(withPoint);
  if (numerals.every(isNumeral) && staysDistinct(numerals)) {
    return trimmed.map((cell) => (cell === "" ? null : Number(withPoint(cell))));
  }
  return cells;
}

function isNumeral(cell: string): boolean {
  const isJson = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(cell);
  return isJson && Math.abs(Number(cell)) <= Number.MAX_SAFE_INTEGER;
}

/** Sections 1.1 and 1.10 are two classes; 1 and 1.0 are one. */
function staysDistinct(numerals: string[]): boolean {
  const spellings = new Set(numerals.map((cell) => cell.replace(/\.0+$/, "")));
  return new Set(numerals.map(Number)).size === spellings.size;
}
