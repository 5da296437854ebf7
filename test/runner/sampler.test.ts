import { expect, test } from "vitest";
import { chooseToken } from "../../src/runner/sampler.js";

const logits = Float32Array.from([0.1, 0.5, 0.05, 0.35], (probability) => Math.log(probability) + 7);

/** Each token's share of an even sweep over the random number. */
function shares(temperature: number, topP: number) {
  const counts = [0, 0, 0, 0];
  for (let draw = 0; draw < 2000; draw++)
    counts[chooseToken(logits, { temperature, topP }, () => (draw + 0.5) / 2000)]++;
  return counts.map((count) => count / 2000);
}

const normalised = (weights: number[]) =>
  weights.map((weight) => expect.closeTo(weight / weights.reduce((a, b) => a + b), 2));

test.each([
  [0, 1, [0, 1, 0, 0]],
  [1, 1, [0.1, 0.5, 0.05, 0.35]],
  [0.5, 1, [0.01, 0.25, 0.0025, 0.1225]],
  [1, 0.8, [0, 0.5, 0, 0.35]],
  [1, 0.9, [0.1, 0.5, 0, 0.35]],
  [1, 0.01, [0, 1, 0, 0]],
  // The nucleus is taken after the temperature, where two tokens hold 97%.
  [0.5, 0.9, [0, 0.25, 0, 0.1225]],
])("at temperature %d and top-p %d, tokens are drawn in proportion to %j", (temperature, topP, weights) => {
  expect(shares(temperature, topP)).toEqual(normalised(weights));
});

test("a logit that is not finite gives no token", () => {
  expect(chooseToken(Float32Array.of(1, NaN), { temperature: 0, topP: 1 }, Math.random)).toBe(-1);
});
