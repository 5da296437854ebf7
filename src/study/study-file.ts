import { existsSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { z } from "zod";
import { analyzeOptionsSchema, type AnalyzeSettings } from "../analysis/options.js";
import { InputError } from "../errors.js";
import { extractOptionsSchema, type ExtractSettings } from "../extract/options.js";
import { readYaml, validate } from "../formats/schema.js";

/** A study with its paths resolved: the extractions to run, then the analysis. */
export interface Study {
  extractions: ExtractSettings[];
  analysis: AnalyzeSettings;
}

/** A checkpoint's name is also its store's folder. */
const name = z
  .union([z.string(), z.number().transform(String)])
  .pipe(z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_.+ -]*$/u, "use letters, digits, spaces and _ . + -"));

// The keys inside `extract`, `analyze` and a checkpoint are checked by those commands' own schemas, once merged.
const section = z.record(z.string(), z.unknown()).nullish();
const studySchema = z.strictObject({
  title: z.string().optional(),
  out: z.string().optional(),
  data: z.string().optional(),
  seed: z.int().optional(),
  extract: section,
  checkpoints: z.array(z.object({ name, store: z.string().optional() }).loose()).min(1),
  analyze: section,
});

const OWN_KEYS = "is set by the study itself; give `out` at the top of the file";

export async function readStudy(file: string, overrides: { out?: string; device?: string }): Promise<Study> {
  const study = await readYaml(file, studySchema);
  const { title, data, seed, checkpoints } = study;
  const beside = (path: string): string => resolve(dirname(file), path);
  /** A model or template is a path if it looks like one or lies beside the study, and otherwise a name. */
  const located = (value: string): string =>
    /^[.]/.test(value) || existsSync(beside(value)) ? beside(value) : value;
  const optional = (path: string | undefined, locate: (path: string) => string): string | undefined =>
    path === undefined ? undefined : locate(path);
  const out = overrides.out ?? optional(study.out, beside) ?? join("outputs", basename(file, extname(file)));

  for (const part of [study.extract, study.analyze, ...checkpoints]) {
    const reserved = ["out", "stores", "names"].find((key) => part && key in part);
    if (reserved !== undefined) throw new InputError(`${file}: ${reserved} ${OWN_KEYS}.`);
  }
  const names = checkpoints.map((checkpoint) => checkpoint.name);
  const repeated = names.find(
    (own, index) => names.findIndex((other) => other.toLowerCase() === own.toLowerCase()) < index,
  );
  if (repeated !== undefined) throw new InputError(`${file}: two checkpoints are named ${repeated}.`);
  const stores = checkpoints.map(({ name, store }) => optional(store, beside) ?? join(out, "stores", name));

  const extractions = checkpoints.flatMap(({ store, ...own }, index): ExtractSettings[] => {
    const where = `${file}, checkpoint ${own.name}`;
    if (store !== undefined) {
      validate(z.strictObject({ name }), own, `${where}, which has a store`);
      return [];
    }
    const device = overrides.device === undefined ? {} : { device: overrides.device };
    const settings = validate(
      extractOptionsSchema,
      { data, seed, ...study.extract, ...own, ...device, out: stores[index] },
      where,
    );
    return [
      {
        ...settings,
        model: located(settings.model),
        template: optional(settings.template, located),
        data: beside(settings.data),
        problems: optional(settings.problems, beside),
        imageRoot: optional(settings.imageRoot, beside),
      },
    ];
  });
  const analysis = validate(
    analyzeOptionsSchema,
    { title, seed, ...study.analyze, stores, names, out },
    `${file}, analyze`,
  );
  return { extractions, analysis: { ...analysis, probes: analysis.probes.map(beside) } };
}
