import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { silent } from "../../src/progress.js";
import { openEnvironment } from "../../src/sandbox/environment.js";
import { openIsolation } from "../../src/sandbox/isolation.js";
import { limitsOf } from "../../src/sandbox/limits.js";
import { sandboxOptionsSchema } from "../../src/sandbox/options.js";
import { Sandbox } from "../../src/sandbox/sandbox.js";
import { scratch } from "../support/files.js";

afterEach(() => vi.unstubAllEnvs());

function writeScript(path: string, body: string) {
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

function pretendPlatform(value: string) {
  const { platform } = process;
  Object.defineProperty(process, "platform", { value });
  onTestFinished(() => void Object.defineProperty(process, "platform", { value: platform }));
}

/** Stands in for Python, with the given shell commands for venv and pip. Returns the cache's folder. */
function fakePython(venv: string, pip: string) {
  const folder = scratch();
  const executable = join(folder, "python");
  const description = JSON.stringify({ executable, prefix: folder, libraries: [], tag: "fake" });
  writeScript(
    executable,
    `for word; do case $word in --target=*) target=\${word#*=};; esac; done
case $3 in venv) ${venv};; pip) ${pip};; *) echo '${description}';; esac`,
  );
  vi.stubEnv("STEPSCOPE_PYTHON", executable);
  vi.stubEnv("STEPSCOPE_CACHE", join(folder, "cache"));
  return join(folder, "cache/python");
}

const VENV = 'mkdir -p "$4/bin"; ln -s "$0" "$4/bin/python"';

test("without bubblewrap it refuses, and says how to install it", async () => {
  vi.stubEnv("PATH", scratch());
  await expect(Sandbox.open()).rejects.toThrow("apt-get install bubblewrap");
});

test("without user namespaces it refuses, and says what to check", async () => {
  const folder = scratch();
  writeScript(join(folder, "bwrap"), '[ "$1" = --help ] || { echo "bwrap: No permissions" >&2; exit 1; }');
  vi.stubEnv("PATH", folder);
  await expect(Sandbox.open()).rejects.toThrow(/No permissions.*max_user_namespaces/);
});

test("a file that the launcher holds open does not reach the code", async () => {
  const folder = scratch();
  const real = execFileSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).trim();
  writeFileSync(join(folder, "bwrap"), `#!/bin/bash\nexec ${real} "$@" 200<"$0"\n`, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  const sandbox = await Sandbox.open();
  onTestFinished(() => sandbox.close());
  const { error } = await sandbox.session((session) => session.run("import os\nos.read(200, 2)"));
  expect(error).toMatch(/Bad file descriptor/);
});

test("on another system it refuses", async () => {
  pretendPlatform("win32");
  await expect(Sandbox.open()).rejects.toThrow("WSL 2");
});

test("the command for macOS denies by default and opens no address", async () => {
  const environment = await openEnvironment(silent);
  pretendPlatform("darwin");
  const launch = await (await openIsolation())(environment, limitsOf(sandboxOptionsSchema.parse({})));
  await launch.clean?.();
  const [, script] = launch.args;
  execFileSync("sh", ["-n", "-c", script]);
  expect(script).toMatch(/&& exec env [^]*sandbox-exec[^]*\(deny default/);
  expect(script).toMatch(/\(deny file-read\*\s+\(subpath "\/"\)/);
  expect(script).not.toMatch(/\(allow network/);
});

test("a missing Python is the user's to fix", async () => {
  vi.stubEnv("STEPSCOPE_PYTHON", join(scratch(), "none"));
  await expect(openEnvironment(silent)).rejects.toThrow("not CPython 3.10 or later");
  vi.stubEnv("STEPSCOPE_PYTHON", "");
  vi.stubEnv("PATH", scratch());
  await expect(openEnvironment(silent)).rejects.toThrow("needs Python 3.10 or later");
});

test.each([
  ["exit 1", "true", /python3-venv/],
  [VENV, 'mkdir "$target"; echo "no route" >&2; exit 1', /pip could not install[^]*no route/],
])("a failed installation says why, and leaves nothing", async (venv, pip, message) => {
  const cache = fakePython(venv, pip);
  await expect(openEnvironment(silent)).rejects.toThrow(message);
  expect(readdirSync(cache)).toEqual([]);
});

test("two first runs at once end with one environment, and clear away a killed one", async () => {
  const cache = fakePython(VENV, 'sleep 0.3; mkdir -p "$target/numpy"');
  mkdirSync(join(cache, ".incomplete-old"), { recursive: true });
  utimesSync(join(cache, ".incomplete-old"), 0, 0);
  const [one, other] = await Promise.all([openEnvironment(silent), openEnvironment(silent)]);
  expect(other).toEqual(one);
  expect(readdirSync(cache)).toEqual([basename(one.packages)]);
  expect(existsSync(join(one.packages, "numpy"))).toBe(true);
});

test("a Python that cannot start in the sandbox is reported", async () => {
  fakePython(VENV, 'mkdir "$target"');
  const sandbox = await Sandbox.open();
  await expect(sandbox.session((session) => session.run("1"))).rejects.toThrow(/did not start[^]*bwrap/);
  await sandbox.close();
});
