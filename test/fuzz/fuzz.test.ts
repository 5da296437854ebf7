import { describe, expect, test } from "vitest";
import { EFFORT, expectNoCrash, faultInRun, faultsInRuns, SEED } from "./fuzzing.js";
import { TARGETS } from "./targets.js";

describe.each(Object.entries(TARGETS))(`%s, at seed ${SEED}`, { timeout: 180_000 * EFFORT }, (_, target) => {
  test("its samples are read", async () => {
    for (const sample of target.samples) await target.parse(sample);
  });

  test("damaged input is read or refused", () => expectNoCrash(target, 200));

  test("a long run of anything takes linear time", async () => {
    expect(await faultsInRuns(target, 10)).toEqual([]);
  });
});

test.each<[keyof typeof TARGETS, string, string]>([
  ["responses", "Step 1: @@ x", "<code>```python\n"],
  ["responses", "Step 1: @@ x", ')"code":"<code>'],
  ["responses", "```\n@@", "- > \\"],
  ["responses", "step_code:\nf()\n@@", "lambda:,"],
  ["tables", 'question,response\nq,"[@@"', "\\'"],
])("%s: in %j, a run of %j once took quadratic time", async (name, frame, unit) => {
  expect(await faultInRun(TARGETS[name], frame, unit)).toBeUndefined();
});
