import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { packagePath } from "../package.js";
import { type Isolation, workerArguments, workerVariables } from "./launch.js";

/** What a system's or Homebrew's Python loads. /System itself would include the users' volume. */
const SYSTEM_FILES = [
  "/bin",
  "/usr/bin",
  "/usr/lib",
  "/usr/share",
  "/System/Library",
  "/System/Volumes/Preboot/Cryptexes",
  "/private/var/db/dyld",
  "/private/var/select",
  "/dev/null",
  "/dev/random",
  "/dev/urandom",
  ...["/opt/homebrew", "/usr/local"].flatMap((root) => [`${root}/Cellar`, `${root}/opt`, `${root}/lib`]),
];

/** The wrapper leaves these writable unless told otherwise. */
const SHARED_FOLDERS = ["/tmp/claude", "/private/tmp/claude"];

/** Isolation on macOS. The wrapper is never initialised, so it opens no proxy, and no address is reachable. */
export const seatbelt: Isolation = async ({ python, packages }, limits) => {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "stepscope-scratch-")));
  const layout = { packages: await realpath(packages), code: await realpath(packagePath("python")), scratch };
  const variables = Object.entries(workerVariables(layout)).map(([name, value]) => `${name}=${value}`);
  const worker = ["/usr/bin/env", "-i", ...variables, python.executable, ...workerArguments(limits)];
  // A framework's bin/python only starts the interpreter in Resources.
  const interpreter = [...python.libraries, "Python", "Resources"].map((name) => join(python.prefix, name));
  const wrapped = await SandboxManager.wrapWithSandbox(`exec ${worker.map(quoted).join(" ")}`, "/bin/sh", {
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: {
      denyRead: ["/"],
      allowRead: [...SYSTEM_FILES, python.executable, ...interpreter, ...Object.values(layout)],
      allowWrite: [scratch],
      denyWrite: SHARED_FOLDERS,
    },
  });
  return {
    command: "/bin/sh",
    args: ["-c", `cd ${quoted(scratch)} && exec ${wrapped}`],
    clean: () => rm(scratch, { recursive: true, force: true }),
  };
};

function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
