import { expect, test } from "vitest";
import { output, python, scripted } from "../support/scripted.js";

test("self-dual's model is shown the real interpreter's output, not its own", async () => {
  const first = `Reasoning:\nThe answer is 41.\nProgram:\n${python("from sympy import sqrt\nprint(sqrt(1764))")}`;
  const { record, score } = await (
    await scripted(`${first}\n${output("41")}`, "\\boxed{42}")
  ).solve("self-dual");
  expect(record.response).toBe(`${first}\n${output("42")}\n\nReview:\n\\boxed{42}`);
  expect(score).toMatchObject({ outcome: "DC", nl_correct: false, pl_correct: true });
});

test("tir's programs share their names, through an error and a timeout", async () => {
  const programs = ["a = 6\n1 / 0", "while True: pass", "a * 7"].map(python);
  const { record, score } = await (await scripted(...programs, "Done.")).solve("tir", { codeTimeout: 1 });
  expect(record.generation.runs).toMatchObject([
    { error: expect.stringMatching(/^ZeroDivisionError/) },
    { error: expect.stringMatching(/^TimeoutError/) },
    { ok: true, value: "42" },
  ]);
  expect(score).toMatchObject({ calls: 4, correct: true, origin: "execution" });
});
