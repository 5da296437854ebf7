import { InputError, messageOf } from "../errors.js";
import { quote, type Row } from "./row.js";

/** A string that is never closed ends with its line, so that one fault does not run on through the file. */
const STRING = String.raw`"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"?`;
const TOKEN = new RegExp(String.raw`${STRING}|\r\n?|\n|[{}[\]]|[^\s,"{}[\]]+`, "g");
const STRING_OR_NONFINITE = new RegExp(`(${STRING})|NaN|-?Infinity`, "g");

/** The objects of JSON Lines or of one JSON array. Each is parsed alone, so that each knows its line. */
export function jsonRows(text: string, file: string): Row[] {
  const rows: Row[] = [];
  let line = 1;
  let depth = 0;
  let inArray = false;
  let first = { index: 0, line };
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.startsWith("\n") || token.startsWith("\r")) {
      line += 1;
    } else if (token === "{") {
      first = depth === 0 ? { index, line } : first;
      depth += 1;
    } else if (depth > 0) {
      depth -= token === "}" ? 1 : 0;
      if (depth === 0) {
        rows.push(parseRow(text.slice(first.index, index + 1), file, first.line));
      }
    } else if (token === (inArray ? "]" : "[")) {
      inArray = !inArray;
    } else {
      throw new InputError(
        `${file}, line ${line}: found ${quote(token)} where a record should start. ` +
          `Write each record as a JSON object, {...}; a table needs a name that ends in .csv.`,
      );
    }
  }
  if (depth > 0) {
    throw new InputError(
      `${file}, line ${first.line}: this record is never closed. ` +
        `Look for a missing quote or brace, or remove the record if the file was cut off.`,
    );
  }
  if (inArray) {
    throw new InputError(
      `${file}, line ${line}: the array has no closing ]. Check that the file is complete.`,
    );
  }
  return rows;
}

function parseRow(json: string, file: string, line: number): Row {
  // Python's json module writes a missing float as NaN, which JSON does not have.
  const standard = /NaN|Infinity/.test(json)
    ? json.replace(STRING_OR_NONFINITE, (_, string?: string) => string ?? "null")
    : json;
  const where = `${file}, line ${line}`;
  try {
    return { value: JSON.parse(standard) as Record<string, unknown>, where };
  } catch (error) {
    throw new InputError(
      `${where}: the record that starts here is not valid JSON (${messageOf(error)}). ` +
        `Use double quotes, write a backslash as \\\\, and leave out comments and trailing commas.`,
    );
  }
}
