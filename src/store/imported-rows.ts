import { z } from "zod";
import { InputError } from "../errors.js";
import { validate } from "../formats/schema.js";
import { spelling } from "../traces/fields.js";
import { readRows, type Row as Line } from "../traces/rows.js";
import { MARKER_SITES, POOLED_SITES, type Row, TOKEN_SITES } from "./tables.js";

export const nameSchema = z
  .union([z.string().trim().min(1), z.number()], "expected a name or a number")
  .refine((name) => typeof name === "string" || Math.abs(name) <= Number.MAX_SAFE_INTEGER, {
    error: "a number this long loses digits; write it in quotes",
  })
  .transform(String);

const whole = z
  .union([z.int(), z.string().trim().regex(/^\d+$/).transform(Number)], "expected a whole number")
  .nullish();

/** `Step` and `Step code` are our sites. A site of the user's own keeps its spelling. */
function ownSite(site: string): string {
  return [...MARKER_SITES, ...TOKEN_SITES, ...POOLED_SITES].find((own) => own === spelling(site)) ?? site;
}

const rowSchema = z
  .looseObject({
    trace: nameSchema,
    group: nameSchema.nullish(),
    site: z.string().trim().transform(ownSite).nullish(),
    step: whole,
    token: whole,
    token_id: whole,
    token_start: z.coerce.number().int().nullish(),
    token_end: z.coerce.number().int().nullish(),
  })
  .refine(({ site, step }) => site !== "step" || step !== 0, {
    error: "steps count from 1, so add 1 to each",
  });

const OWN_COLUMNS = ["trace", "group", "site", "step", "token", "token_id", "text", "category", "label"];

/** In a spreadsheet these are text however they look: the traces 1.1 and 1.10 are two. */
const TEXT_COLUMNS = ["trace", "group", "text"];

/** A user's table of rows, and whether it says which problem each row is of. */
export async function readImportedRows(file: string): Promise<{ rows: Row[]; grouped: boolean }> {
  const rows = (await readRows(file)).map((line) => validate(rowSchema, withOwnNames(line), line.where));
  return {
    rows: rows.map((row) => ({ ...row, group: row.group ?? row.trace })),
    grouped: rows.some(({ group }) => typeof group === "string"),
  };
}

/** `Group` and `Token ID` are our columns, unless the row also has them in our spelling. */
function withOwnNames({ value, written = {}, where }: Line): Record<string, unknown> {
  const cells = new Map<string, unknown>();
  for (const [column, cell] of Object.entries(value)) {
    const plain = spelling(column);
    const name =
      OWN_COLUMNS.includes(plain) && (plain === column || !Object.hasOwn(value, plain)) ? plain : column;
    if (cells.has(name)) throw new InputError(`${where}: two columns are named ${name}.`);
    cells.set(name, TEXT_COLUMNS.includes(name) && written[column] ? written[column] : cell);
  }
  return Object.fromEntries(cells);
}
