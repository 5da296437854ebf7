const LITERAL = /'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|\b(None|True|False)\b/g;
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
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function jsonLiteral(_: string, single?: string, double?: string, constant?: string): string {
  if (constant !== undefined) {
    return CONSTANTS[constant];
  }
  const respelled: Record<string, string | undefined> = { '"': '\\"', "\\'": "'", "\\x": "\\u00" };
  return `"${(single ?? double ?? "").replace(/\\.|"/g, (escape) => respelled[escape] ?? escape)}"`;
}
