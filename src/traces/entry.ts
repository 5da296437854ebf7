import { InputError } from "../errors.js";
import { LARGEST } from "../largest.js";
import { counted } from "../progress.js";
import { type Content, isChat, isInterleaved, joinParts, type Speaker, turnOf } from "./chat.js";
import { CHATS, type Fields, type Role, spelling, valueAt, without } from "./fields.js";
import { imageSources, withoutEmbedded } from "./images.js";
import { readOptions } from "./options.js";
import { isList, quote, type Row } from "./row.js";
import { structureIn } from "./structure.js";

/** What one row says, before it is joined with its problem and named. */
export interface Entry {
  where: string;
  id?: string;
  system?: string;
  question?: string;
  options: string[];
  /** As written: paths or data URLs. */
  images: string[];
  /** What those paths are relative to. */
  folder: string;
  response?: string;
  answer?: string;
  labels: Record<string, unknown>;
}

/** `folder` is that of the file of records. */
export function readEntry(row: Row, fields: Fields, folder: string): Entry {
  const { where } = row;
  const text = (role: Role, speaker: Speaker): string | undefined =>
    agreed(row, role, fields[role], (value, path) => contentOf(value, role, speaker, path, row)?.text);

  const chatPath = fields.question.find((path) => isChat(unpacked(valueAt(row, path), row)));
  const turn = (speaker: Speaker): Content | undefined =>
    chatPath === undefined
      ? undefined
      : contentOf(valueAt(row, chatPath), "question", speaker, chatPath, row);
  // Outside a chat, `system` is as likely to be an operating system or the name of a model.
  const systemPaths = fields.system.length === 0 && chatPath !== undefined ? ["system"] : fields.system;
  const system = fields.system.length === 0 ? turn("system")?.text : undefined;

  const bodyPath = bodyOf(row, fields);
  const question = text("question", "user");
  const body = agreed(row, "question", bodyPath, (value, path) => scalar(value, "question", path, where));
  const code = text("code", "assistant");
  const images = agreed(row, "images", fields.images, (value, path) => imageSources(value, path, where));
  return {
    where,
    folder: row.folder ?? folder,
    id: agreed(row, "id", fields.id, (value, path) => idOf(value, path, where)) ?? row.name,
    system:
      system ?? agreed(row, "system", systemPaths, (value, path) => scalar(value, "system", path, where)),
    question: body && question && !question.includes(body) ? `${body.trimEnd()} ${question}` : question,
    options: agreed(row, "options", fields.options, (value, path) => readOptions(value, path, where)) ?? [],
    images: images ?? imageSources(turn("user")?.images ?? [], chatPath ?? "", where),
    response: code === undefined ? text("response", "assistant") : fenced(code, fields.code[0], where),
    answer: agreed(row, "answer", fields.answer, (value, path) => answerOf(value, path, row)),
    labels: labelsOf(row, [...Object.values(fields).flat(), ...systemPaths, ...bodyPath]),
  };
}

/** The value on which a role's fields agree. An empty field has no say. */
function agreed<T extends string | string[]>(
  row: Row,
  role: Role,
  paths: string[],
  read: (value: unknown, path: string) => T | undefined,
): T | undefined {
  const candidates = paths.flatMap((path) => {
    const field = valueAt(row, path);
    const isBlank = typeof field === "string" && field.trim() === "";
    // An empty response is still what the model wrote.
    const value = field === undefined || (isBlank && role !== "response") ? undefined : read(field, path);
    return value === undefined ? [] : [{ path, value, text: [value].flat().join("\n").trim() }];
  });
  const long = role === "images" ? undefined : candidates.find(({ text }) => text.length > LARGEST.text);
  if (long) {
    throw new InputError(
      `${row.where}: "${long.path}" has over ${counted(LARGEST.text, "character")}, more than any model reads. ` +
        "Shorten it, or remove the record.",
    );
  }
  const filled = candidates.filter(({ text }) => text !== "");
  const other = filled.find(({ text }) => text !== filled[0].text);
  if (other) {
    const [first] = filled;
    throw new InputError(
      `${row.where}: "${first.path}" and "${other.path}" could both be the ${role}, but they differ ` +
        `(${quote(first.value)}, ${quote(other.value)}). Choose one, as in --field ${role}=${first.path}.`,
    );
  }
  return (filled.at(0) ?? (role === "response" ? candidates.at(0) : undefined))?.value;
}

/** In CSV, a chat or a list of steps arrives spelled out in a cell. Other JSON there is the text itself. */
function unpacked(value: unknown, row: Row): unknown {
  const list = row.written && typeof value === "string" ? structureIn(value) : undefined;
  const isText = isList(list) && list.length > 0 && list.every((item) => typeof item === "string");
  return isText || isChat(list) || isInterleaved(list) ? list : value;
}

function contentOf(
  field: unknown,
  role: Role,
  speaker: Speaker,
  path: string,
  row: Row,
): Content | undefined {
  const value = unpacked(field, row);
  if (isChat(value)) {
    return turnOf(value, speaker, path, row.where);
  }
  if (CHATS.includes(spelling(path))) {
    throw new InputError(
      `${row.where}: "${path}" is ${quote(field)}, not a chat. Write it as a list of {"role", "content"} ` +
        `objects, or name other fields with --field question=NAME and --field response=NAME.`,
    );
  }
  if (isInterleaved(value)) {
    return joinParts(value, "\n", path, row.where);
  }
  return { text: isStepList(value) ? value.join("\n") : scalar(value, role, path, row.where), images: [] };
}

/** The numbers must rise: several samples of one problem all open with Step 1. */
function isStepList(value: unknown): value is string[] {
  if (!isList(value)) {
    return false;
  }
  const numbers = value.map((line) =>
    Number(typeof line === "string" ? /^\W*step\s*(\d+)/i.exec(line)?.[1] : NaN),
  );
  return numbers.every((number, index) => number > (index === 0 ? -1 : numbers[index - 1]));
}

function scalar(field: unknown, role: Role, path: string, where: string): string {
  const value = isList(field) && field.length <= 1 ? (field[0] ?? "") : field;
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") {
    return String(value);
  }
  if (isList(field) && field.length > 1) {
    throw new InputError(
      `${where}: "${path}" is a list of ${field.length} items, and the ${role} is one text. If they are ` +
        `samples, write one record for each or pick one with --field ${role}=${path}.0; if parts, join them.`,
    );
  }
  const inner = `${path}${isList(field) ? ".0" : ""}.NAME`;
  throw new InputError(
    `${where}: "${path}" is ${quote(field)}, not text. Name the text in it with --field ${role}=${inner}.`,
  );
}

function answerOf(value: unknown, path: string, row: Row): string {
  const answer = scalar(value, "answer", path, row.where);
  const cell = row.written ? answer.trim() : answer;
  if (!row.hasDecimalCommas || !/^[-−]?(?:\d+,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?)$/.test(cell))
    return cell;
  // Only a column of nothing but numbers shows that 2,5 is no pair of values. 1.250 may be either of two numbers.
  if (typeof row.value[path] === "number" && !cell.includes(".")) return cell.replace(",", ".");
  throw new InputError(
    `${row.where}: the answer ${quote(cell)} can be read in two ways in a table that seems to have decimal commas. ` +
      "Write numbers like 1250 and 2.5, and a list like 2, 5; or save the table as JSON Lines.",
  );
}

function idOf(value: unknown, path: string, where: string): string {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new InputError(`${where}: "${path}" has too many digits for a JSON number. Put it in quotes.`);
  }
  // pandas writes 7.0 for 7 once a column has a gap.
  return scalar(value, "id", path, where)
    .trim()
    .replace(/^(\d+)\.0$/, "$1");
}

/** SVAMP gives a problem's facts in `Body` and only its last sentence in `Question`. */
function bodyOf(row: Row, fields: Fields): string[] {
  const isSplit = fields.question.some((path) => spelling(path) === "question");
  return isSplit ? Object.keys(row.value).filter((name) => spelling(name) === "body") : [];
}

function fenced(code: string, path: string, where: string): string {
  if (/^```/m.test(code) && !/"""|'''/.test(code.slice(0, code.indexOf("```")))) {
    throw new InputError(
      `${where}: "${path}" has fences, so it is no bare program. Use --field response=${path}.`,
    );
  }
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}python\n${code}${code.endsWith("\n") ? "" : "\n"}${fence}`;
}

/** A null is left out like an empty cell, and a cell loses the spaces that would split a class in two. */
function labelsOf(row: Row, used: string[]): Record<string, unknown> {
  const labels = Object.entries(used.reduce(without, row.value)).flatMap(
    ([name, value]): [string, unknown][] => {
      const label = row.written && typeof value === "string" ? value.trim() || null : value;
      return label === null ? [] : [[name, withoutEmbedded(label)]];
    },
  );
  return Object.fromEntries(labels);
}
