import { expect, test } from "vitest";
import { Sandbox } from "../../src/sandbox/sandbox.js";
import { sharedSandbox } from "./shared-sandbox.js";

const run = sharedSandbox();
const otherWorker = sharedSandbox();

test("later blocks see earlier names, even after an error", async () => {
  const [first, second, third] = await run("def f(x):\n    return 1 / x", "a = 4\nf(0)", "print('é')\nf(a)");
  expect(first).toMatchObject({ ok: true, value: null, error: null });
  expect(second).toMatchObject({ ok: false, error: "ZeroDivisionError: division by zero", limit: null });
  expect(second.stderr).toMatch(/<block 2>", line 2[^]*<block 1>", line 2/);
  expect(third).toMatchObject({ ok: true, stdout: "é\n", value: "0.25" });
});

test.each([
  ["import sympy\nsympy.sqrt(8)", { value: "2*sqrt(2)" }],
  ["from scipy.optimize import brentq\nround(brentq(lambda x: x * x - 4, 0, 3))", { value: "2" }],
  ["'text'", { value: "text" }],
  ["object()", { value: "<object object>" }],
  ["10 ** 5000", { ok: true }],
  ["print('no newline', end='')", { stdout: "no newline" }],
  ["import os\nos.write(1, b'\\xff')", { stdout: "\ufffd" }],
  ["import warnings\nwarnings.warn('careful')", { ok: true, stderr: expect.stringContaining("careful") }],
  ["if __name__ == '__main__': print(1)", { stdout: "1\n" }],
  ["import pickle\nclass A: pass\ntype(pickle.loads(pickle.dumps(A())))", { value: "<class '__main__.A'>" }],
  ["import shutil\nopen('a', 'w').close()\nshutil.copy('a', '/tmp/b')", { ok: true }],
  ["x = (", { error: "SyntaxError: '(' was never closed" }],
  ["def f(): f()\nf()", { error: expect.stringMatching(/^RecursionError/) }],
  ["input()", { error: "EOFError: EOF when reading a line" }],
  ["print(1)\nexit()\nprint(2)", { ok: true, stdout: "1\n" }],
  ["import sys\nsys.exit(3)", { ok: false, error: "SystemExit: 3" }],
  ["import sys\nsys.stdout.close()", { ok: true }],
  ["import os\nos._exit(7)", { error: "ProcessError: Python ended with status 7" }],
  [
    "import ctypes\nprint(1)\nctypes.string_at(0)",
    { stdout: "1\n", error: expect.stringMatching(/signal 11/) },
  ],
])("%j", async (source, expected) => {
  expect(await run("kept = 5", source, "print(kept)")).toMatchObject([
    { ok: true },
    expected,
    { ok: true, stdout: "5\n" },
  ]);
});

test("a block may be longer than a pipe", async () => {
  expect(await run(`len("${"x".repeat(500_000)}")`)).toMatchObject([{ value: "500000" }]);
});

test("random numbers and hash order agree between traces and between workers", async () => {
  const source = `import random, numpy, sympy
print(random.random(), random.Random().random(), numpy.random.rand(), numpy.random.default_rng().random())
print(set("abcdefgh"), sympy.Dummy().dummy_index, sympy.randprime(1, 10**6))`;
  const [first, second] = await run(source, source);
  expect(first.ok).toBe(true);
  expect(second.stdout).not.toBe(first.stdout);
  expect(await run(source)).toEqual([first]);
  expect(await otherWorker(source)).toEqual([first]);
});

test("sessions wait for a worker, and a closed one runs nothing", async () => {
  const sandbox = await Sandbox.open({ workers: 1 });
  const values = [1, 2, 3].map((n) => sandbox.session((session) => session.run(`ans = ${n}\n0`, "ans")));
  expect((await Promise.all(values)).map(({ value }) => value)).toEqual(["1", "2", "3"]);
  const ended = await sandbox.session(async (session) => session);
  await expect(ended.run("1")).rejects.toThrow("session is closed");
  await sandbox.close();
  await expect(sandbox.session((session) => session.run("1"))).rejects.toThrow("sandbox is closed");
});
