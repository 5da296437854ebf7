import { existsSync } from "node:fs";
import { z } from "zod";
import { InputError } from "../errors.js";
import { validate } from "../formats/schema.js";
import { jsonLines, writeWhole } from "../formats/writing.js";
import { sampleRecords } from "../samples/generate.js";

const samplesSchema = z.strictObject({
  out: z.string().min(1),
  count: z.int().positive().max(10_000).default(64),
  seed: z.int().default(0),
});

export type SamplesOptions = z.input<typeof samplesSchema>;

/** Writes synthetic geometry traces as JSON Lines. */
export async function samples(options: SamplesOptions): Promise<void> {
  const { out, count, seed } = validate(samplesSchema, options, "samples");
  if (existsSync(out)) throw new InputError(`${out} already exists. Delete it, or choose another --out.`);
  await writeWhole(out, jsonLines(sampleRecords({ count, seed })));
}
