import { expect, test } from "vitest";
import { z } from "zod";
import { validate } from "../../src/formats/schema.js";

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
