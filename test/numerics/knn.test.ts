import { expect, test } from "vitest";
import { knn } from "../../src/numerics/knn.js";
import { accuracy, FIXTURES, loadFixture, tasksOf } from "./fixtures.js";

test.each(FIXTURES)("%s: predicts exactly what scikit-learn does", async (name) => {
  const fixture = loadFixture(name);
  const runs = (await tasksOf(fixture)).map((task) => knn(task).predicted);
  expect([...runs[0]]).toEqual(fixture.knn.predicted);
  expect(runs.map((predicted) => accuracy(fixture.labels, predicted))).toEqual(fixture.knn.accuracy);
});
