import { expect, test } from "vitest";
import { MatchedSample } from "../../src/extract/matched.js";
import { seededRandom } from "../../src/numerics/random.js";

function drawn(limit: number) {
  const random = seededRandom("test");
  const sample = new MatchedSample(limit, 0);
  for (let trace = 0; trace < 60; trace++) {
    const sites = Array.from({ length: 80 }, (_, token) => {
      const [id, label] = [Math.floor(30 * random() ** 3), token < 40 ? "text" : "code"];
      return { site: "matched_token", step: 1, token, id, start: 0, end: 0, category: null, label };
    });
    sample.add(trace, sites);
  }
  return sample.occurrences;
}

test("dropping pairs on the way gives the sample that keeping all would", () => {
  const all = drawn(1e6);
  expect(all.length).toBeGreaterThan(2000);
  expect(drawn(101)).toEqual(all.slice(0, 100));
});
