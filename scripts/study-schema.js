// Writes the JSON Schema of study files, for editors, from the commands' own schemas and their --help.
import { writeFileSync } from "node:fs";
import { z } from "zod";
import { analyzeOptionsSchema } from "../dist/analysis/options.js";
import { createProgram } from "../dist/cli/program.js";
import { evaluateOptionsSchema } from "../dist/evaluate/options.js";
import { extractOptionsSchema } from "../dist/extract/options.js";
import { jsonText } from "../dist/formats/writing.js";
import { silent } from "../dist/progress.js";
import { executeOptionsSchema } from "../dist/sandbox/options.js";
import { generateOptionsSchema } from "../dist/solve/options.js";
import { MISPLACED, studySchema } from "../dist/study/study-file.js";
import { trainOptionsSchema } from "../dist/train/options.js";

const { commands } = createProgram(silent);
const convert = (schema) =>
  z.toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" });

/** None is required, since a study gathers a command's options from several places. */
function optionsOf(command, schema, misplaced = []) {
  const flags = commands.find((each) => each.name() === command).options;
  const omitted = [...MISPLACED.ofStudy, ...MISPLACED.ofCommand, ...misplaced];
  const properties = Object.entries(convert(schema).properties)
    .filter(([key]) => !omitted.includes(key))
    .map(([key, property]) => {
      // A repeatable flag is a list here, in the plural.
      const flag = flags.find((each) => [each.attributeName(), `${each.attributeName()}s`].includes(key));
      return [key, { ...property, description: flag && `${flag.long}: ${flag.description}` }];
    });
  return { properties: Object.fromEntries(properties), additionalProperties: false };
}

const section = (options) => ({ type: ["object", "null"], ...options });
const stage = (options) => ({ type: ["object", "boolean", "null"], ...options });
const ofStages = [...MISPLACED.ofRecords, "executed"];
const extract = optionsOf("extract", extractOptionsSchema);
const train = optionsOf("train", trainOptionsSchema, MISPLACED.ofCheckpoint);
const generate = stage(optionsOf("generate", generateOptionsSchema, ofStages));

const study = convert(studySchema);
Object.assign(study.properties, {
  train: section(train),
  generate,
  execute: stage(optionsOf("execute", executeOptionsSchema, ofStages)),
  evaluate: stage(optionsOf("evaluate", evaluateOptionsSchema, ofStages)),
  extract: section(extract),
  analyze: section(optionsOf("analyze", analyzeOptionsSchema)),
});
const checkpoint = study.properties.checkpoints.items;
Object.assign(checkpoint, extract, {
  properties: { ...extract.properties, ...checkpoint.properties, train: stage(train), generate },
});
writeFileSync("dist/study.schema.json", jsonText({ title: "A Stepscope study", ...study }));
