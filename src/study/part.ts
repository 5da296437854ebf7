import { z } from "zod";
import { InputError } from "../errors.js";
import { extract } from "../extract/extract.js";
import { validate } from "../formats/schema.js";
import { type Progress, silent } from "../progress.js";
import { execute } from "../sandbox/execute.js";
import { shareSchema } from "../share.js";
import { generate } from "../solve/generate.js";
import { train } from "../train/train.js";
import type { RunOptions } from "./run.js";
import { readStudy } from "./stages.js";
import { areTrained } from "./training.js";

const partSchema = z
  .object({
    only: z.array(z.enum(["train", "generate", "execute", "extract"])).min(1),
    /** Such as "3/8". */
    shard: shareSchema.optional(),
  })
  .refine(
    ({ only, shard }) =>
      shard === undefined || (only.length === 1 && ["generate", "extract"].includes(only[0])),
    "--shard needs --only generate or --only extract, since each stage waits for all of the one before",
  );

export type PartOptions = RunOptions & z.input<typeof partSchema>;

/** Runs some of a study's long stages, or a share of one. A later `run` of the whole study takes their work over. */
export async function runPart(options: PartOptions, progress: Progress = silent): Promise<void> {
  const { only, shard } = validate(partSchema, { only: options.only, shard: options.shard }, "run");
  const { trainings } = await readStudy(options.study, options);
  if (only.includes("train")) for (const settings of trainings) await train(settings, progress);
  else if (!(await areTrained(trainings)))
    throw new InputError(`${options.study} has training still to do. Run it with --only train first.`);
  const { generations, executions, extractions } = await readStudy(options.study, options);
  if (only.includes("generate"))
    for (const settings of generations) await generate({ ...settings, shard }, progress);
  if (only.includes("execute")) for (const settings of executions) await execute(settings, progress);
  if (only.includes("extract"))
    for (const settings of extractions) await extract({ ...settings, shard }, progress);
}
