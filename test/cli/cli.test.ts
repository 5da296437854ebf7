import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { expect, test, vi } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { packagePath } from "../../src/package.js";
import { silent } from "../../src/progress.js";
import { fixture, readLines, scratch } from "../support/files.js";

function stepscope(cwd: string, ...args: string[]) {
  return spawnSync(process.execPath, [packagePath("dist/cli.js"), ...args], { cwd, encoding: "utf8" });
}

const MODEL = ["--model", fixture("checkpoints/llama")];

test("the commands chain, with progress on stderr and the result's path on stdout", () => {
  const cwd = scratch();
  expect(stepscope(cwd, "samples", "--count", "6", "--out", "a.jsonl").status).toBe(0);
  const extraction = stepscope(
    cwd,
    "extract",
    ...MODEL,
    "--data",
    "a.jsonl",
    "--out",
    "s",
    "--sites",
    "markers",
    "--layers",
    "1,3",
  );
  expect(extraction).toMatchObject({ status: 0, stdout: "s\n" });
  expect(extraction.stderr).toMatch(/Device: \w+/);
  expect(extraction.stderr).toMatch(/tokens\/s/);
  expect(stepscope(cwd, "export", "s", "--out", "e").status).toBe(0);
  expect(new Set(readLines(join(cwd, "e/rows.jsonl")).map(({ site }) => site))).toEqual(
    new Set(["step", "step_code"]),
  );
  expect(
    stepscope(cwd, "import", "--states", "e/states.npy", "--rows", "e/rows.jsonl", "--out", "t").status,
  ).toBe(0);
  expect(stepscope(cwd, "analyze", "s", "t", "--only", "geometry", "--out", "r")).toMatchObject({
    status: 0,
    stdout: "r/report.html\n",
  });
  expect(["geometry", "probes"].map((name) => existsSync(join(cwd, `r/${name}.csv`)))).toEqual([true, false]);
});

test.each([
  [["extract", ...MODEL, "--data", "absent.jsonl", "--out", "s"], /absent.jsonl does not exist/],
  [["extract", ...MODEL, "--data", "a", "--out", "s", "--layer", "3"], /Did you mean --layers/],
  [["extract", ...MODEL, "--data", "a", "--out", "s", "--device", "gpu"], /device is "gpu"/],
  [["extract", ...MODEL, "--data", "a", "--out", "s", "--step-pattern", "("], /Invalid regular expression/],
  [["extract", ...MODEL, "--data", fixture("traces.jsonl"), "--out", "s", "--layers", "4"], /has no layer 4/],
  [
    ["extract", ...MODEL, "--data", fixture("traces.jsonl"), "--out", "file"],
    /A file is in the place of a folder/,
  ],
  [["analyze", ".", "--out", "r"], /is not a store/],
  [["samples", "--out", "file"], /already exists/],
])("%j exits with 2 and no stack trace", (args, message) => {
  const cwd = scratch();
  writeFileSync(join(cwd, "file"), "");
  const { status, stderr } = stepscope(cwd, ...args);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(status).toBe(2);
});

function leaves(command: Command): Command[] {
  return command.commands.length === 0 ? [command] : command.commands.flatMap(leaves);
}

test.each(leaves(createProgram(silent)).map((command, index) => [command.name(), index]))(
  "%s --help has an example that it takes",
  async (_, index) => {
    const program = createProgram(silent);
    const command = leaves(program)[index];
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const example = /Examples?:\n {2}stepscope (.+)/.exec(help)![1];
    const action = vi.fn();
    command.action(action);
    await program.parseAsync(example.split(" "), { from: "user" });
    expect(action).toHaveBeenCalledOnce();
  },
);
