import { expect, test } from "vitest";
import { stratifiedSample } from "../../src/numerics/sampling.js";

const items = Array.from({ length: 1000 }, (_, index) => index);
const stratumOf = (item: number) => (item < 700 ? "a" : item < 950 ? "b" : "c");

test("a stratified sample keeps each stratum's share, in order, and depends on the seed", () => {
  const sample = stratifiedSample(items, stratumOf, 100, 0);
  expect(["a", "b", "c"].map((name) => sample.filter((item) => stratumOf(item) === name).length)).toEqual([
    70, 25, 5,
  ]);
  expect(sample).toEqual(sample.toSorted((a, b) => a - b));
  expect(stratifiedSample(items, stratumOf, 100, 0)).toEqual(sample);
  expect(stratifiedSample(items, stratumOf, 100, 1)).not.toEqual(sample);
});
