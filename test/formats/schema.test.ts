import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { readYaml, validate } from "../../src/formats/schema.js";
import { scratch } from "../support/files.js";

const schema = z
  .strictObject({
    maxTokens: z.int().optional(),
    inner: z.strictObject({ seed: z.int() }).partial().optional(),
  })
  .transform((options) => options);

test.each([
  [{ max_tokens: 1 }, 'there is no key "max_tokens" (did you mean maxTokens?)'],
  [{ "Max-Token": 1 }, 'there is no key "Max-Token" (did you mean maxTokens?)'],
  [{ inner: { sede: 1 } }, 'inner: there is no key "sede" (did you mean seed?)'],
  [{ colour: 1, iner: {} }, 'there is no key "colour"; there is no key "iner" (did you mean inner?)'],
])("a misspelt key in %j is refused, with the nearest where one is near", (value, message) => {
  expect(() => validate(schema, value, "file")).toThrow(`file: ${message}.`);
});

test("YAML that was pasted from a web page reads as it looks, and an empty file is called that", async () => {
  const file = join(scratch(), "a.yaml");
  writeFileSync(file, "a:\u00a0x\u00a0y\rb:\r\u00a0\u00a0-\u00a0c:\u00a01\r");
  expect(await readYaml(file, z.unknown())).toEqual({ a: "x\u00a0y", b: [{ c: 1 }] });
  writeFileSync(file, "\n");
  await expect(readYaml(file, z.unknown())).rejects.toThrow("a.yaml is empty");
});
