import { InputError } from "../errors.js";
import { isList, isObject, quote } from "./row.js";
import { structureIn } from "./structure.js";

/** A, B, C, ... */
export function letterOf(index: number): string {
  return String.fromCharCode(65 + index);
}

/** The texts of the choices in the order of their letters, without the letters. */
export function readOptions(field: unknown, path: string, where: string): string[] {
  const value = typeof field === "string" ? structureIn(field) : field;
  const entries = entriesOf(value);
  if (!entries?.every(([, text]) => ["string", "number", "boolean"].includes(typeof text))) {
    throw new InputError(
      `${where}: "${path}" is ${quote(field)}, not a list of choices. ` +
        `Write it like ["12", "15"], or keep it as a label with --field options=`,
    );
  }
  const lettered = new Map(entries.map(([letter, text]) => [String(letter).toUpperCase(), String(text)]));
  const texts = entries.map((_, index) => lettered.get(letterOf(index)));
  if (!texts.every((text) => text !== undefined)) {
    throw new InputError(
      `${where}: the choices in "${path}" are lettered ${[...lettered.keys()].join(", ")}. ` +
        `Letter them, and the answer, from A on.`,
    );
  }
  return isList(value) && !value.some(isObject) ? withoutLetters(texts) : texts;
}

/** [letter, text] from a plain list, a list of {letter, value}, {label: [], text: []} or {A: ..., B: ...}. */
function entriesOf(value: unknown): [unknown, unknown][] | undefined {
  if (isList(value)) {
    return value.map((option, index) =>
      isObject(option)
        ? [option.letter ?? option.label ?? letterOf(index), option.value ?? option.text]
        : [letterOf(index), option],
    );
  }
  if (!isObject(value)) {
    return undefined;
  }
  const { label, text } = value;
  if (isList(label) && isList(text)) {
    return text.map((option, index) => [label[index], option]);
  }
  return Object.entries(value).filter(([, option]) => option !== null);
}

/** Only if every choice opens with its own letter: "A. Smith" among others is a name. "A:B" is a ratio. */
function withoutLetters(texts: string[]): string[] {
  const prefixes = texts.map((text) => /^\s*\(?([A-Z])(?:[.)]|:(?![A-Z]\b))\s*(?=\S)/.exec(text));
  const isLettered = prefixes.every((prefix, index) => prefix?.[1] === letterOf(index));
  return isLettered ? texts.map((text, index) => text.slice(prefixes[index]?.[0].length)) : texts;
}
