import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { InputError, messageOf } from "../errors.js";
import { suggestion } from "../misspelling.js";
import { readText } from "../text.js";

/** Checks a value once, at the edge. `where` names its source in the message. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  where: string,
): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true, error: unknownKeys });
  if (result.success) return result.data;
  throw new InputError(`${where}: ${result.error.issues.map(describe).join("; ")}.`);
}

function unknownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys") return undefined;
  const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
  return issue.keys
    .map((key) => `there is no key ${JSON.stringify(key)}${suggestion(key, known)}`)
    .join("; ");
}

function describe({ path, input, message, code }: z.core.$ZodIssue): string {
  const key = path.join(".");
  if (key === "") return message;
  if (input === undefined && code !== "custom") return `${key} is missing`;
  return typeof input === "object" ? `${key}: ${message}` : `${key} is ${JSON.stringify(input)}: ${message}`;
}

export async function readJson<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  return validate(schema, await parseFile(path, "JSON", JSON.parse), path);
}

export async function readYaml<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  return validate(schema, await parseFile(path, "YAML", parseTyped), path);
}

/** YAML as it is pasted from a web page, with no-break spaces for indentation and after keys. */
function parseTyped(text: string): unknown {
  const plain = text
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \u00a0-]*(?:[\w.-]+:[ \u00a0]+)?/gm, (lead) => lead.replaceAll("\u00a0", " "));
  return parseYaml(plain);
}

async function parseFile(path: string, format: string, parse: (text: string) => unknown): Promise<unknown> {
  const text = await readText(path);
  if (text.trim() === "") throw new InputError(`${path} is empty.`);
  try {
    return parse(text);
  } catch (error) {
    throw new InputError(`${path} is not valid ${format}: ${messageOf(error)}`);
  }
}

/** For JSON that may be cut short or made up. */
export function parseOrIgnore<Schema extends z.ZodType>(
  schema: Schema,
  text: string | null | undefined,
): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ""));
  } catch {
    return undefined;
  }
}
