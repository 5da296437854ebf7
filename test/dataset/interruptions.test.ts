import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { buildDataset } from "../../src/dataset/build.js";
import { exportDataset } from "../../src/dataset/export.js";
import { packagePath } from "../../src/package.js";
import { expectToSurvive } from "../faults/interruptions.js";
import { scratch, writeLines } from "../support/files.js";
import { dual } from "./responses.js";
import { scriptedBuild, solution } from "./scripted.js";

vi.mock("node:fs/promises", async (real) => (await import("../faults/disk.js")).watched(await real()));
vi.mock("../../src/solve/interpreter.js", () => ({
  openInterpreter: async () => (await import("./scripted.js")).scriptedInterpreter,
}));

test("a build that is killed with SIGKILL midway resumes to the same files, and pays only for the call under way", async () => {
  const [wrong, right] = [dual("42", "42", "41"), dual("42", "42", "42")];
  const cases = [..."abcd"].map((id, index) => ({ id, lines: [...Array(index).fill(wrong), right] }));
  const { build, options, hooks, generator, judge } = await scriptedBuild("self-dual", cases);
  const { data, out, endpoint } = options;
  const args = [
    "--data",
    data,
    "--out",
    out,
    "--endpoint",
    endpoint,
    "--judge",
    `j@${judge.options.endpoint}`,
  ];
  const flags = "dataset build --recipe self-dual --model m --no-tool --concurrency 1".split(" ");
  const child = spawn(process.execPath, [packagePath("dist/cli.js"), ...flags, ...args], { stdio: "ignore" });
  hooks.onCall = () => generator.requests.length !== 5 || !child.kill("SIGKILL");
  expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
  expect(existsSync(join(out, "sft.jsonl"))).toBe(false);

  expect(await build({ tool: false })).toMatchObject({ newCalls: 5, newJudgeCalls: 1 });
  const whole = scratch();
  expect(await build({ tool: false, out: whole })).toMatchObject({ newCalls: 9, newJudgeCalls: 3 });
  for (const name of ["sft.jsonl", "rl.jsonl", "outcomes.jsonl", "summary.json"])
    expect(readFileSync(join(out, name), "utf8")).toBe(readFileSync(join(whole, name), "utf8"));
});

test("a build survives a kill and a full disk at any write", async () => {
  const { options } = await scriptedBuild("geomathcode", [
    { id: "a", lines: [solution("42", ["fail"]), solution("42")] },
    { id: "b", lines: [solution("41")] },
  ]);
  async function command() {
    const { newCalls, newJudgeCalls } = await buildDataset({ ...options, out: "built" });
    // The ledger's order, and a torn line in it, mean nothing.
    const lines = readFileSync("built/calls.jsonl", "utf8").split("\n");
    writeFileSync(
      "built/calls.jsonl",
      lines
        .filter((line) => /(null|\})\}$/.test(line))
        .sort()
        .join("\n"),
    );
    return newCalls + newJudgeCalls;
  }
  await expectToSurvive(command, { kills: 15, fullDisks: 8 });
});

test("an export survives them too", async () => {
  const data = writeLines([{ question: "Why?", answer: "1", response: "So." }]);
  await expectToSurvive(async () => void (await exportDataset({ data, format: "trl", out: "trl" })), {
    kills: 8,
    fullDisks: 4,
  });
});
