import { InputError, messageOf } from "../errors.js";
import { LARGEST } from "../largest.js";
import { counted } from "../progress.js";
import { textParts } from "../text.js";
import { quote, type Row } from "./row.js";

/** A string's contents are skipped by their escapes and quotes, since a pattern for all of it can overflow the stack. */
const QUOTE_OR_NONFINITE = /\\.|"|NaN|-?Infinity/g;

/** The objects of JSON Lines or of one JSON array, of any size. Each is parsed alone, so that each knows its line. */
export async function* jsonRows(file: string): AsyncIterable<Row> {
  const splitter = new Splitter(file);
  for await (const part of textParts(file)) yield* splitter.read(part);
  splitter.end();
}

/** Finds where each record ends in a text that comes in parts. */
class Splitter {
  #line = 1;
  #previous = "";
  #inArray = false;
  /** Of the record that is open: its first line, its text in earlier parts, and its open braces and brackets. */
  #firstLine = 1;
  #begun = "";
  #braces = 0;
  #brackets = 0;
  #inString = false;
  #isEscaped = false;

  constructor(private readonly file: string) {}

  *read(text: string): Iterable<Row> {
    let from = 0;
    for (let at = 0; at < text.length; at++) {
      const unit = text[at];
      if (unit === "\r" || unit === "\n") {
        if (unit === "\r" || (at > 0 ? text[at - 1] : this.#previous) !== "\r") this.#line += 1;
        // A string that is never closed ends with its line, so that one fault does not run on through the file.
        this.#inString = this.#isEscaped = false;
      } else if (this.#inString) {
        this.#inString = this.#isEscaped || unit !== '"';
        this.#isEscaped = !this.#isEscaped && unit === "\\";
      } else if (this.#braces > 0) {
        if (this.#closesRecord(unit))
          yield parseRow(this.#extended(text.slice(from, at + 1)), this.file, this.#firstLine);
      } else if (unit === "{") {
        [from, this.#firstLine, this.#begun, this.#braces, this.#brackets] = [at, this.#line, "", 1, 0];
      } else if (unit === (this.#inArray ? "]" : "[")) {
        this.#inArray = !this.#inArray;
      } else if (!/[\s,]/.test(unit)) {
        const token = /^(?:"[^"\r\n]*"?|[^\s,"{}[\]]+|.)/.exec(text.slice(at, at + 80))?.[0];
        throw new InputError(
          `${this.file}, line ${this.#line}: found ${quote(token)} where a record should start. ` +
            `Write each record as a JSON object, {...}; a table needs a name that ends in .csv.`,
        );
      }
    }
    if (this.#braces > 0) this.#begun = this.#extended(text.slice(from));
    this.#previous = text.at(-1) ?? this.#previous;
  }

  end(): void {
    if (this.#braces > 0) {
      throw this.#fault(
        "is never closed. Look for a missing quote or brace, or remove the record if the file was cut off",
      );
    }
    if (this.#inArray) {
      throw new InputError(
        `${this.file}, line ${this.#line}: the array has no closing ]. Check that the file is complete.`,
      );
    }
  }

  #closesRecord(unit: string): boolean {
    if (unit === '"') this.#inString = true;
    else if (unit === "{") this.#braces += 1;
    else if (unit === "}") this.#braces -= 1;
    else if (unit === "[") this.#brackets += 1;
    else if (unit === "]") this.#brackets -= 1;
    if (this.#braces + this.#brackets > LARGEST.nesting)
      throw this.#fault(
        `nests more than ${LARGEST.nesting} lists or objects. Look for a missing brace or bracket`,
      );
    return this.#braces === 0;
  }

  #extended(text: string): string {
    if (this.#begun.length + text.length <= LARGEST.record) return this.#begun + text;
    throw this.#fault(
      `has over ${counted(LARGEST.record, "character")}. Look for a missing quote or brace, or keep its images in files`,
    );
  }

  #fault(what: string): InputError {
    return new InputError(`${this.file}, line ${this.#firstLine}: this record ${what}.`);
  }
}

/** Python's json module writes a missing float as NaN, which JSON does not have. */
function withNulls(json: string): string {
  let inString = false;
  return json.replace(QUOTE_OR_NONFINITE, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' || token.startsWith("\\") ? token : "null";
  });
}

function parseRow(json: string, file: string, line: number): Row {
  const standard = /NaN|Infinity/.test(json) ? withNulls(json) : json;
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
