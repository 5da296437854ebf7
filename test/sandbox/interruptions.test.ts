import { test, vi } from "vitest";
import { execute } from "../../src/sandbox/execute.js";
import { expectToSurvive } from "../faults/interruptions.js";
import { writeLines } from "../support/files.js";
import { python } from "../support/scripted.js";

vi.mock("node:fs/promises", async (real) => (await import("../faults/disk.js")).watched(await real()));

test("execute survives a kill and a full disk", async () => {
  const programs = ["import matplotlib.pyplot as plt\nplt.plot([0, 1])", "print(2)"];
  const data = writeLines(programs.map((program) => ({ question: "?", response: python(program) })));
  const command = async () => {
    const { traces, reused } = await execute({ data, out: "executed", workers: 1 });
    return traces - reused;
  };
  await expectToSurvive(command, { kills: 3, fullDisks: 1 });
});
