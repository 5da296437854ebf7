import { expect, test } from "vitest";
import { type Candidate, matchOnPosition, quantileBins } from "../../src/numerics/matching.js";
import { seededRandom } from "../../src/numerics/random.js";
import { groupBy } from "../../src/numerics/sampling.js";
import { mean, range } from "./fixtures.js";

function candidates(seed: number, lead: number): Candidate[] {
  const random = seededRandom("candidates", seed);
  const below = (count: number) => Math.floor(count * random());
  return range(800).map((row) => {
    const label = row % 2;
    return { label, position: lead * label + below(300), token: below(20 + 10 * label), fold: below(5) };
  });
}

test("bins are of about equal size, and equal values share one", () => {
  expect([...quantileBins([9, 1, 5, 5, 5, 7, 2, 8], 4)]).toEqual([3, 0, 1, 1, 1, 2, 0, 3]);
});

test.each(range(5))("in each fold, neither a token nor a bin tells the class (seed %i)", (seed) => {
  const all = candidates(seed, 100);
  const bins = quantileBins(
    all.map(({ position }) => position),
    10,
  );
  const kept = matchOnPosition(all);
  expect(new Set(kept).size).toBe(kept.length);
  for (const keyOf of [(row: number) => bins[row], (row: number) => all[row].token]) {
    for (const rows of groupBy(kept, (row) => `${all[row].fold} ${keyOf(row)}`).values())
      expect(mean(rows.map((row) => all[row].label))).toBe(0.5);
  }
  const lead = 2 * mean(kept.map((row) => (all[row].label ? 1 : -1) * all[row].position));
  expect(Math.abs(lead)).toBeLessThan(1);
});

test("classes that lie alike keep most of their rows", () => {
  expect(matchOnPosition(candidates(0, 0).map((row) => ({ ...row, token: 0 }))).length).toBeGreaterThan(400);
});

test("classes that never meet leave no rows, even where they share a bin", () => {
  expect(
    matchOnPosition(
      candidates(0, 300)
        .slice(0, 750)
        .filter((_, row) => row % 8 !== 0),
    ),
  ).toEqual([]);
});
