import { readdir } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { readYaml } from "../formats/schema.js";
import { packagePath } from "../package.js";
import { MARKER_SITES, type Row } from "../store/tables.js";
import { cell, naturalOrder } from "./cells.js";
import type { AnalyzeSettings } from "./options.js";
import { CLASSIFIERS, FOLDS, PROBE_CONTROLS } from "./results.js";

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const values = z.union(
  [scalar.transform((value) => [value]), z.array(scalar)],
  "expected a value or a list of values",
);

const definitionSchema = z
  .strictObject({
    /** By default the file's name. */
    name: z.string().min(1).optional(),
    title: z.string().optional(),
    /** For each column, the values that a row must have one of. */
    rows: z.record(z.string(), values).default({}),
    /** The column to predict. */
    label: z.string().min(1),
    /** Gathers the label's values into named classes. */
    classes: z.record(z.string(), values).optional(),
    /** The class of values that `classes` does not list; without it they are left out. */
    otherwise: scalar.optional(),
    classifiers: z
      .array(z.enum(CLASSIFIERS))
      .min(1)
      .default([...CLASSIFIERS]),
    /** Reruns, each with one explanation of the score removed. */
    controls: z.array(z.enum(PROBE_CONTROLS)).default([]),
    /** The fewest problems that a class needs. */
    minProblems: z.int().min(FOLDS).default(FOLDS),
  })
  .refine(({ classes, otherwise }) => otherwise === undefined || classes, {
    error: "otherwise needs classes",
  })
  .refine(
    ({ classes }) => {
      const listed = Object.values(classes ?? {}).flat();
      return new Set(listed).size === listed.length;
    },
    { error: "classes lists a value twice" },
  );

export type ProbeDefinition = z.output<typeof definitionSchema> & { name: string; bundled?: boolean };

export function defineProbe(name: string, definition: z.input<typeof definitionSchema>): ProbeDefinition {
  return { ...definitionSchema.parse(definition), name };
}

/** The bundled probes, then the user's files and labels. One of the user's replaces a bundled one of its name. */
export async function loadProbes(
  settings: AnalyzeSettings,
  rows: readonly Row[],
): Promise<ProbeDefinition[]> {
  const folder = packagePath("probes");
  const bundledFiles = settings.bundledProbes
    ? (await readdir(folder)).filter((file) => /\.ya?ml$/.test(file))
    : [];
  const bundled = await Promise.all(
    bundledFiles.sort().map(async (file) => ({ ...(await readProbe(join(folder, file))), bundled: true })),
  );
  const own = [
    ...(await Promise.all(settings.probes.map(readProbe))),
    ...[...new Set(settings.labels)].map((label) => labelProbe(label, rows)),
  ];
  for (const [index, probe] of own.entries()) {
    if (own.findIndex(({ name }) => name === probe.name) !== index) {
      throw new InputError(`Two probes are named ${probe.name}. Give one of them another name in its file.`);
    }
    checkColumns(probe, rows);
    if (index < settings.probes.length) checkValues(probe, rows);
  }
  return [...new Map([...bundled, ...own].map((probe) => [probe.name, probe])).values()];
}

export async function readProbe(file: string): Promise<ProbeDefinition> {
  const definition = await readYaml(file, definitionSchema);
  return { ...definition, name: definition.name ?? basename(file, extname(file)) };
}

/** On the markers that have the label, since code tokens would outnumber them; if none has, on all rows that do. */
function labelProbe(name: string, rows: readonly Row[]): ProbeDefinition {
  // Who has a field `label` in their records means that, not the syntax label of the same name.
  const label = rows.some((row) => Object.hasOwn(row, `record.${name}`)) ? `record.${name}` : name;
  const onMarkers = rows.some(
    (row) => MARKER_SITES.includes(row.site ?? "") && cell(row, label) !== undefined,
  );
  return defineProbe(name, { label, rows: onMarkers ? { site: [...MARKER_SITES] } : {} });
}

function checkColumns({ name, label, rows: filters }: ProbeDefinition, rows: readonly Row[]): void {
  for (const column of [label, ...Object.keys(filters)]) {
    if (rows.some((row) => cell(row, column) !== undefined)) continue;
    const columns = new Set(rows.flatMap((row) => Object.keys(row).filter((key) => row[key] !== null)));
    throw new InputError(
      `The probe ${name} needs the column "${column}", in which no row has a value. ` +
        `The columns are: ${[...columns].join(", ")}.`,
    );
  }
}

/** A misspelt value would silently move its rows to `otherwise`, or out of the probe. */
function checkValues(
  { name, label, classes = {}, rows: filters }: ProbeDefinition,
  rows: readonly Row[],
): void {
  for (const [column, listed] of [
    ...Object.entries(filters),
    [label, Object.values(classes).flat()] as const,
  ]) {
    const present = new Set(rows.flatMap((row) => cell(row, column) ?? []));
    const absent = listed.find((value) => !present.has(value));
    if (absent === undefined) continue;
    const shown = [...present].sort(naturalOrder).slice(0, 20).join(", ");
    throw new InputError(
      `The probe ${name} lists "${absent}", which no row has as its ${column}. The values are: ${shown}.`,
    );
  }
}
