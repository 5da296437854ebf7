import { z } from "zod";
import { extract } from "../extract/extract.js";
import { validate } from "../formats/schema.js";
import { type Progress, silent } from "../progress.js";
import { execute } from "../sandbox/execute.js";
import { shareSchema } from "../share.js";
import { generate } from "../solve/generate.js";
import type { RunOptions } from "./run.js";
import { readStudy } from "./stages.js";

const partSchema = z
  .object({
    only: z.array(z.enum(["generate", "execute", "extract"])).min(1),
    /** Such as "3/8". */
    shard: shareSchema.optional(),
  })
  .refine(
    ({ only, shard }) => shard === undefined || (only.length === 1 && only[0] !== "execute"),
    "--shard needs --only generate or --only extract, since each stage waits for all of the one before",
  );

export type PartOptions = RunOptions & z.input<typeof partSchema>;

/** Runs some of a study's long stages, or a share of one. A later `run` of the whole study takes their work over. */
export async function runPart(options: PartOptions, progress: Progress = silent): Promise<void> {
  const { only, shard } = validate(partSchema, { only: options.only, shard: options.shard }, "run");
  const { generations, executions, extractions } = await readStudy(options.study, options);
  if (only.includes("generate"))
    for (const settings of generations) await generate({ ...settings, shard }, progress);
  if (only.includes("execute")) for (const settings of executions) await execute(settings, progress);
  if (only.includes("extract"))
    for (const settings of extractions) await extract({ ...settings, shard }, progress);
}
