import { expect, test } from "vitest";
import { MatchedSample } from "../../src/extract/matched.js";
import { seededRandom } from "../../src/numerics/random.js";

function drawn(limit: number, skipped = -1) {
  const random = seededRandom("test");
  const sample = new MatchedSample(limit, 0);
  for (let trace = 0; trace < 60; trace++) {
    const sites = Array.from({ length: 80 }, (_, token) => {
      const [id, label] = [Math.floor(30 * random() ** 3), token < 40 ? "text" : "code"];
      return { site: "matched_token", step: 1, token, id, start: 0, end: 0, category: null, label };
    });
    if (trace !== skipped) sample.add(String(trace), sites);
  }
  return sample.occurrences;
}

test("dropping pairs on the way gives the sample that keeping all would", () => {
  const all = drawn(1e6);
  expect(all.length).toBeGreaterThan(2000);
  expect(drawn(101)).toEqual(all.slice(0, 100));
});

test("a checkpoint that skips a trace keeps the same tokens of the others", () => {
  const others = drawn(200).filter(({ trace }) => trace !== "0");
  expect(others.length).toBeGreaterThan(150);
  expect(drawn(200, 0)).toEqual(expect.arrayContaining(others));
});
