import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { alone } from "../formats/alone.js";
import { validate } from "../formats/schema.js";
import { checkOutputs, type Content, jsonText, removeOutputs, writeOutputs } from "../formats/writing.js";
import { counted, type Progress, silent } from "../progress.js";
import { readPrompt } from "../solve/prompts.js";
import { readOptionsSchema, readTraces } from "../traces/records.js";
import { describeSkipped } from "../traces/skipped.js";
import type { Skipped } from "../traces/trace.js";
import { examplesFor, imagesOf, type Use } from "./examples.js";
import { FORMATS, LAYOUTS } from "./layouts.js";

const exportDatasetOptionsSchema = readOptionsSchema.extend({
  /** The records, as JSON Lines, a JSON array, CSV or Parquet. */
  data: z.string().min(1),
  format: z.enum(FORMATS),
  /** The folder to write, which refers to nothing outside itself. */
  out: z.string().min(1),
  /** For trl, which by default gets both where the records allow. */
  use: z.enum(["sft", "grpo"]).optional(),
  /** A text file with `{question}` where the problem goes, as for `generate`, in place of each record's own prompt. */
  prompt: z.string().min(1).optional(),
  system: z.string().optional(),
  /** False leaves the images out, for a model that reads only text. */
  images: z.boolean().default(true),
  /** For GRPO: whether the model's chat template opens `<think>`. */
  thinking: z.boolean().default(false),
});

export type ExportDatasetOptions = z.input<typeof exportDatasetOptionsSchema>;

/** The examples of one use. */
export interface ExportedSet {
  /** The file that holds them. */
  path: string;
  examples: number;
  /** Those of them that have images. */
  withImages: number;
  skipped: Skipped[];
}

/** A use is absent where the format lacks it, or no record suits it. */
export interface DatasetExport extends Partial<Record<Use, ExportedSet>> {
  /** The path of every file that was written. */
  files: string[];
  /** How many were read. */
  records: number;
}

/** Writes records as a trainer reads them: with their responses for SFT, and with their references for GRPO. */
export async function exportDataset(
  options: ExportDatasetOptions,
  progress: Progress = silent,
): Promise<DatasetExport> {
  const settings = validate(exportDatasetOptionsSchema, options, "dataset export");
  const { data, format, out } = settings;
  const layouts = LAYOUTS[format].filter(({ use }) => use === (settings.use ?? use));
  if (layouts.length === 0)
    throw new InputError(`--format ${format} is only for ${LAYOUTS[format][0].use}. Leave out --use.`);
  const prompt = settings.prompt === undefined ? undefined : await readPrompt(settings.prompt);
  const traces = await readTraces(data, settings);

  const contents: Record<string, Content> = {};
  const sets: Partial<Record<Use, ExportedSet>> = {};
  const notes: string[] = [];
  for (const layout of layouts) {
    const { use, name, reserved } = layout;
    const { examples, skipped } = await examplesFor(use, traces, { ...settings, prompt }, reserved, progress);
    const heading = `For ${use.toUpperCase()}: ${examples.length.toLocaleString("en")} of ${counted(traces.length, "record")}.`;
    notes.push([heading, ...describeSkipped(skipped)].join(" "));
    if (examples.length === 0) continue;
    Object.assign(contents, layout.companions?.(examples), { [name]: layout.content(examples) });
    const withImages = examples.filter((example) => imagesOf(example).length > 0).length;
    sets[use] = { path: name, examples: examples.length, withImages, skipped };
  }
  if (Object.keys(sets).length === 0)
    throw new InputError(`No record of ${data} can be exported to ${format}. ${notes.join(" ")}`);

  const summary = `${format}-export.json`;
  contents[summary] = jsonText({ format, records: traces.length, ...sets });
  const command = "dataset export";
  const stale = LAYOUTS[format].map(({ name }) => name).filter((name) => !(name in contents));
  await alone(out, command, async () => {
    await checkOutputs(out, [...Object.keys(contents), ...stale], command);
    // First, so that no set of an earlier export is ever found beside one of this.
    await removeOutputs(out, stale, command);
    await writeOutputs(out, contents, command);
  });

  for (const note of notes) progress.note(note);
  for (const set of Object.values(sets)) set.path = join(out, set.path);
  return { files: Object.keys(contents).map((name) => join(out, name)), records: traces.length, ...sets };
}
