import { expect, test } from "vitest";
import { accuracy, balancedAccuracy } from "../../src/numerics/scores.js";
import { loadFixture } from "./fixtures.js";

test.each(["binary", "fifty-classes"])("%s: both scores match scikit-learn", (name) => {
  const { labels, knn } = loadFixture(name);
  expect(accuracy(labels, knn.predicted)).toBeCloseTo(knn.accuracy[0], 12);
  expect(balancedAccuracy(labels, knn.predicted)).toBeCloseTo(knn.balancedAccuracy[0], 12);
});

test("a class that is only ever predicted does not count as a class", () => {
  expect(balancedAccuracy([0, 0, 0, 0, 3], [0, 1, 1, 0, 3])).toBe(0.75);
});

test.each([accuracy, balancedAccuracy])("refuses no rows and unequal lengths", (score) => {
  expect(() => score([], [])).toThrow("0 predictions");
  expect(() => score([0, 1], [0])).toThrow("1 predictions against 2 labels");
});
