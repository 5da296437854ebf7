import { z } from "zod";
import { parseOrIgnore, validate } from "../formats/schema.js";
import { thoughtLength } from "../traces/sections.js";
import { endsInThinking } from "../traces/thinking.js";

/** An object with none inside it, as all that we ask for are. */
const FLAT_OBJECT = /\{(?=\s*")(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}/gs;

/** The last JSON object after any thinking, since one before it may be a draft or a quotation. Throws if it does not fit. */
export function readReply<Schema extends z.ZodType>(reply: string, schema: Schema): z.output<Schema> {
  const said = endsInThinking(reply) ? "" : reply.slice(thoughtLength(reply));
  const json = said.match(FLAT_OBJECT)?.at(-1) ?? "";
  // Models write LaTeX in strings without doubling its backslashes; `\frac` and `\times` would even parse.
  const escaped = json.replace(/\\(["\\/n]|u[\da-fA-F]{4}|[brft](?![a-z]))?/g, (escape, valid) =>
    valid === undefined ? "\\\\" : escape,
  );
  const value = parseOrIgnore(z.unknown(), escaped);
  if (value === undefined) throw new Error("the reply holds no JSON object");
  return validate(schema, value, "the reply does not fit its schema");
}
