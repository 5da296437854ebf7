import { expect, test } from "vitest";
import { svm } from "../../src/numerics/svm.js";
import { accuracy, loadFixture, mean, tasksOf } from "./fixtures.js";

test.each(["wide", "tall", "tokens", "binary", "fifty-classes"])(
  "%s: is within a point of scikit-learn",
  async (name) => {
    const fixture = loadFixture(name);
    const expected = mean(fixture.svm.accuracy);
    expect(expected).toBeGreaterThan(mean(fixture.majority.accuracy) + 0.1);
    expect(expected).toBeLessThan(0.9);

    const runs = (await tasksOf(fixture)).map((task) => svm(task));
    expect(runs.every(({ converged }) => converged)).toBe(true);
    const actual = mean(runs.map(({ predicted }) => accuracy(fixture.labels, predicted)));
    expect(Math.abs(actual - expected)).toBeLessThan(0.01);
    expect(accuracy(fixture.svm.predicted, runs[0].predicted)).toBeGreaterThanOrEqual(0.99);
  },
);

test.each(["wide", "tall"])("%s: an offset of 10,000 in one dimension changes nothing", async (name) => {
  const [task] = await tasksOf(loadFixture(`${name}-offset`));
  expect(accuracy(loadFixture(name).svm.predicted, svm(task).predicted)).toBeGreaterThanOrEqual(0.99);
});

test.each(["wide-spread", "tall-spread", "tokens"])("%s: converges in a few steps a row", async (name) => {
  const [task] = await tasksOf(loadFixture(name));
  expect(svm(task, { stepsPerRow: 10 }).converged).toBe(true);
});

test("reports when it stops at the cap", async () => {
  const [task] = await tasksOf(loadFixture("tall"));
  expect(svm(task, { stepsPerRow: 0.1 }).converged).toBe(false);
});
