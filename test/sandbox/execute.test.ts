import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { expect, test, vi } from "vitest";
import { defineExecute } from "../../src/cli/execute.js";
import { InputError } from "../../src/errors.js";
import { digestOf } from "../../src/formats/digest.js";
import { type Progress, silent } from "../../src/progress.js";
import { execute } from "../../src/sandbox/execute.js";
import { readLines, scratch, writeLines } from "../support/files.js";

const record = (id: string, ...blocks: string[]) => ({
  id,
  question: id,
  response: blocks.map((block, index) => `Step ${index + 1}: Go.\n\`\`\`python\n${block}\n\`\`\`\n`).join(""),
});
const plot = (height: number) => `import matplotlib.pyplot as plt\nplt.plot([0, ${height}])`;

test("results follow the traces' order, whichever finishes first", async () => {
  const out = scratch();
  const data = writeLines([
    record("slow", "import time\ntime.sleep(1)\na = 2", "print(a)\n1 / 0"),
    { id: "prose", question: "?", response: "No code." },
    record("../../odd name", plot(1)),
  ]);
  const { path, ...counts } = await execute({ data, out, workers: 2 });
  expect(counts).toEqual({ traces: 2, reused: 0, skipped: 1, blocks: 3, failed: 1, images: 1 });
  const results = readLines(path);
  expect(results).toMatchObject([
    { trace: "slow", step: 1, block: 1, ok: true, images: [] },
    { trace: "slow", step: 2, block: 2, ok: false, stdout: "2\n", source: digestOf("print(a)\n1 / 0") },
    { trace: "../../odd name", ok: true },
  ]);
  const image = join(out, results[2].images[0]);
  expect(dirname(image)).toBe(join(out, "images"));
  expect(readFileSync(image, "latin1")).toMatch(/^\x89PNG/);
});

test("a second run does only what changed, and removes only its own old images", async () => {
  const options = {
    out: scratch(),
    workers: 1,
    data: writeLines([record("a", plot(1)), record("b", plot(2))]),
  };
  const first = readLines((await execute(options)).path);
  expect(await execute({ ...options, workers: 2 })).toMatchObject({ reused: 2 });

  rmSync(join(options.out, first[0].images[0]));
  expect(await execute(options)).toMatchObject({ reused: 1 });
  expect(readLines(join(options.out, "results.jsonl"))).toEqual(first);

  writeFileSync(join(options.out, "images/mine.png"), "");
  writeLines([record("a", plot(1)), record("b", plot(3))], options.data);
  expect(await execute(options)).toMatchObject({ reused: 1 });
  expect(readdirSync(join(options.out, "images"))).toHaveLength(3);
  expect(existsSync(join(options.out, first[1].images[0]))).toBe(false);
  expect(await execute({ ...options, timeout: 20 })).toMatchObject({ reused: 0 });
});

test("a run that was cut short resumes, past a torn line", async () => {
  const options = {
    out: scratch(),
    workers: 1,
    data: writeLines(["1", "2", "3"].map((n) => record(n, n, "0"))),
  };
  const failing: Progress = {
    ...silent,
    task: () => () => {
      throw new Error("cut short");
    },
  };
  await expect(execute(options, failing)).rejects.toThrow("cut short");
  appendFileSync(join(options.out, ".results-so-far.jsonl"), '\n{"trace":"2","st');
  const { path, reused } = await execute(options);
  expect(reused).toBe(1);
  expect(readLines(path).map(({ value }) => value)).toEqual(["1", "0", "2", "0", "3", "0"]);
});

test.each(["results.jsonl", "images/photo.png"])("someone else's %s is left alone", async (name) => {
  const out = scratch();
  mkdirSync(dirname(join(out, name)), { recursive: true });
  writeFileSync(join(out, name), "mine");
  await expect(execute({ data: writeLines([record("a", "1")]), out })).rejects.toThrow("not written by");
  expect(readFileSync(join(out, name), "utf8")).toBe("mine");
});

test("faults in the options and records are the user's", async () => {
  const options = { data: writeLines([{ question: "?", program: "1" }]), out: scratch() };
  await expect(execute(options)).rejects.toThrow(/--field code=NAME/);
  await expect(execute({ ...options, timeout: 0 })).rejects.toThrow(InputError);
  await expect(execute({ ...options, result: "a.b" })).rejects.toThrow(/Python variable/);
});

test("the command runs bare programs and reads a variable", async () => {
  const data = writeLines(
    ["ans = 3 / 2\nexit()", "other = 1"].map((program) => ({ question: "?", program })),
  );
  const out = scratch();
  const log = vi.spyOn(console, "log").mockImplementation(() => undefined);
  const command = new Command();
  defineExecute(command, silent);
  const args = [
    "--data",
    data,
    "--out",
    out,
    "--field",
    "code=program",
    "--result",
    "ans",
    "--timeout",
    "7.5",
  ];
  await command.parseAsync(args, { from: "user" });
  expect(readLines(log.mock.calls[0][0])).toMatchObject([{ value: "1.5" }, { ok: true, value: null }]);
});

test("failures from a missing module or a limit are named apart from the code's own", async () => {
  const note = vi.fn();
  const data = writeLines([record("a", "import shapely", "import shapely", "1 / 0", "print('x' * 2000)")]);
  await execute({ data, out: scratch(), output: 1 }, { ...silent, note });
  expect(note).toHaveBeenLastCalledWith(
    "Failures that may be the sandbox's doing: no module shapely (2 blocks), the output limit (1 block).",
  );
});

test("a result variable that no block sets is pointed out", async () => {
  const note = vi.fn();
  await execute(
    { data: writeLines([record("a", "ans = 1")]), out: scratch(), result: "answer" },
    { ...silent, note },
  );
  expect(note).toHaveBeenLastCalledWith("No block left a value in answer. Check --result.");
});
