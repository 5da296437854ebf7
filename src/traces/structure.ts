import { LARGEST } from "../largest.js";

/** A string that is never closed takes the rest of the text, so that no part is searched twice. */
const LITERAL = /'((?:[^'\\]+|\\[^]?)*)'?|"((?:[^"\\]+|\\[^]?)*)"?|\b(None|True|False)\b/g;
const CONSTANTS: Record<string, string> = { None: "null", True: "true", False: "false" };

/** The list or object that a cell spells out, as JSON or as pandas prints it; undefined for other text. */
export function structureIn(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) {
    return undefined;
  }
  return parsed(text) ?? parsed(text.replace(LITERAL, jsonLiteral));
}

function parsed(json: string): unknown {
  try {
    const value: unknown = JSON.parse(json);
    return fitsIn(LARGEST.nesting, value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function fitsIn(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((each) => fitsIn(levels - 1, each));
}

function jsonLiteral(_: string, single?: string, double?: string, constant?: string): string {
  if (constant !== undefined) {
    return CONSTANTS[constant];
  }
  const respelled: Record<string, string | undefined> = { '"': '\\"', "\\'": "'", "\\x": "\\u00" };
  return `"${(single ?? double ?? "").replace(/\\.|"/g, (escape) => respelled[escape] ?? escape)}"`;
}
