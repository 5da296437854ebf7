import { expect, test } from "vitest";
import { groupBy } from "../../src/numerics/sampling.js";
import { packagePath } from "../../src/package.js";
import { execute } from "../../src/sandbox/execute.js";
import { readLines, scratch } from "../support/files.js";

test("every block of the demo's traces runs, and every trace draws", async () => {
  const { path } = await execute({ data: packagePath("examples/samples.jsonl"), out: scratch() });
  const results = readLines(path);
  expect(results.filter(({ ok }) => !ok)).toEqual([]);
  const drawing = results.filter(({ images }) => images.length > 0);
  expect(groupBy(drawing, ({ trace }) => trace).size).toBe(64);
});
