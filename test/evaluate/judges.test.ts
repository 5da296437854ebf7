import { expect, test } from "vitest";
import { readJudges } from "../../src/judge/options.js";

test("one judge under two names is refused, unless their requests differ", async () => {
  const judge = { model: "m", endpoint: "http://127.0.0.1:1/v1" };
  await expect(readJudges([judge, { ...judge, name: "again" }])).rejects.toThrow(/always agree/);
  expect(await readJudges([judge, { ...judge, name: "again", extraBody: { seed: 2 } }])).toHaveLength(2);
});
