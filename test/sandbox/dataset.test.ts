import { expect, test } from "vitest";
import { scriptedBuild, solution } from "../dataset/scripted.js";

test("geomathcode feeds back the real interpreter's first error, and keeps blocks that share their names", async () => {
  const lines = [solution("42", ["a = 6", "a / 0", "b"]), solution("42", ["a = 6", "print(a * 7)"])];
  const { build, generator } = await scriptedBuild("geomathcode", [{ id: "a", lines }]);
  expect((await build()).read("train")).toMatchObject([{ response: lines[1], build_scores: { round: 2 } }]);
  expect(generator.requests[1].question).toMatch(/block 2 failed: ZeroDivisionError: division by zero$/);
});
