import { InputError } from "../errors.js";
import { isList, isObject, quote, type Row } from "./row.js";
import { structureIn } from "./structure.js";

const ROLES = ["id", "question", "options", "images", "response", "code", "answer", "system"] as const;

/** What a field is for. */
export type Role = (typeof ROLES)[number];

/** The user's `--field role=path`. An empty path says that the records have no such field. */
export type Named = Partial<Record<Role, string>>;

/** The paths at which one file's records hold each role. */
export type Fields = Record<Role, string[]>;

export const CHATS = ["messages", "conversations", "conversation"];

/**
 * Later tiers are names that mean something else beside an earlier one, such as a templated `prompt` beside
 * `question`. `solution` is absent because it is the reference's working.
 */
const SPELLINGS: Record<Role, string[][]> = {
  id: [["id"]],
  question: [["question", "problem", "problem_text", "question_interleave", ...CHATS], ["query"], ["prompt"]],
  options: [["options", "choices"]],
  images: [
    ["images", "image", "question_images"],
    ["image_path", "image_paths"],
  ],
  response: [
    ["response", "responses", "model_response", "model_output", "model_output_steps", "completion", ...CHATS],
  ],
  code: [],
  answer: [["answer", "gt", "ground_truth", "ground_truth_answer", "gt_answer", "gold", "gold_answer"]],
  system: [],
};

export function checkNamed(fields: Record<string, string>): Named {
  const unknown = Object.keys(fields).find((role) => !ROLES.some((known) => known === role));
  if (unknown !== undefined) {
    throw new InputError(`--field cannot set ${quote(unknown)}. Use one of: ${ROLES.join(", ")}.`);
  }
  if (fields.code && fields.response) {
    throw new InputError("--field code and --field response both name the response. Keep one of them.");
  }
  return fields;
}

export function fieldNames(rows: Iterable<Row>): string[] {
  const names = new Set<string>();
  for (const { value } of rows) for (const name of Object.keys(value)) names.add(name);
  return [...names];
}

/** A field's name without the differences that headers have: `Ground Truth` is `ground_truth`. */
export function spelling(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

export function hasField(rows: Iterable<Row>, path: string): boolean {
  for (const row of rows) if (Object.hasOwn(row.value, path) || valueAt(row, path) !== undefined) return true;
  return false;
}

/** A name that this file lacks is left to the file that it is joined with. */
export function findFields(rows: Iterable<Row>, named: Named): Fields {
  const taken = Object.values(named).filter((path) => !CHATS.includes(path));
  const free = fieldNames(rows).filter((name) => !taken.includes(name));
  const pathsOf = (role: Role): string[] => {
    const path = named[role];
    if (path === "" || (role === "response" && named.code)) {
      return [];
    }
    if (path !== undefined && hasField(rows, path)) {
      return [path];
    }
    const tiers = SPELLINGS[role].map((tier) => free.filter((name) => tier.includes(spelling(name))));
    return tiers.find((names) => names.length > 0) ?? [];
  };
  return Object.fromEntries(ROLES.map((role) => [role, pathsOf(role)])) as Fields;
}

/** The value at a name or a dotted path such as `outputs.0.text`; undefined where it is missing or null. */
export function valueAt(row: Row, path: string): unknown {
  const record = row.written ?? row.value;
  let value: unknown = record;
  for (const key of Object.hasOwn(record, path) ? [path] : path.split(".")) {
    const parent = typeof value === "string" ? structureIn(value) : value;
    if (isList(parent)) {
      value = /^-?\d+$/.test(key) ? parent.at(Number(key)) : undefined;
    } else {
      value = isObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
    }
  }
  return value ?? undefined;
}

/** A copy of the record without the field at `path`. Its siblings stay: they may be labels. */
export function without(record: Record<string, unknown>, path: string): Record<string, unknown> {
  if (Object.hasOwn(record, path)) {
    return Object.fromEntries(Object.entries(record).filter(([name]) => name !== path));
  }
  const [name, ...rest] = path.split(".");
  const child = record[name];
  return isObject(child) && rest.length > 0 ? { ...record, [name]: without(child, rest.join(".")) } : record;
}
