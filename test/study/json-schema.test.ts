import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/package.js";

const read = (path: string) => readFileSync(packagePath(path), "utf8");
const schema = JSON.parse(read("dist/study.schema.json"));
const check = new Ajv({ allowUnionTypes: true, validateFormats: false }).compile(schema);

function faultsOf(yaml: string) {
  return check(parse(yaml)) ? [] : check.errors!.map(({ instancePath }) => instancePath);
}

test.each(readdirSync(packagePath("examples")).filter((name) => name.endsWith(".yaml")))(
  "the example %s names the schema, and fits it",
  (name) => {
    const yaml = read(`examples/${name}`);
    expect(yaml).toContain("$schema=../dist/study.schema.json");
    expect(faultsOf(yaml)).toEqual([]);
  },
);

test.each([
  ["titel: a\ncheckpoints: [{ name: a }]", ""],
  ["checkpoints: [{ name: a, layer: 3 }]", "/checkpoints/0"],
  ["checkpoints: [{ name: a, train: { steps: many } }]", "/checkpoints/0/train/steps"],
  ["checkpoints: [{ name: a }]\ngenerate: { method: best }", "/generate/method"],
  ["checkpoints: [{ name: a }]\nanalyze: { out: here }", "/analyze"],
])("an editor marks the fault in %j", (yaml, place) => {
  expect(faultsOf(yaml)).toEqual([place]);
});

test("keys are described in their flags' words", () => {
  expect(schema.properties.analyze.properties.labels.description).toMatch(/^--label: a column/);
});
