import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { cacheFolder } from "../cache.js";
import { InputError, messageOf } from "../errors.js";
import { digestOfFile } from "../formats/digest.js";
import { UNFINISHED } from "../formats/writing.js";
import { packagePath } from "../package.js";
import type { Progress } from "../progress.js";
import { findPython, type Python } from "./python.js";

export const REQUIREMENTS = packagePath("python/requirements.txt");
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

export interface Environment {
  python: Python;
  /** The folder of the pinned packages. */
  packages: string;
}

/** Finds Python, and installs the pinned packages for it if this is their first use. */
export async function openEnvironment(progress: Progress): Promise<Environment> {
  const python = await findPython();
  const packages = await installOnce(python, REQUIREMENTS, async (workshop, destination) => {
    progress.note(`Installing NumPy, SciPy, SymPy and matplotlib, once, in ${destination}.`);
    const target = join(workshop, "packages");
    await runPython(
      join(await makeVenv(python, workshop), "bin/python"),
      [...PIP_INSTALL, `--target=${target}`, `--requirement=${REQUIREMENTS}`],
      `pip could not install ${REQUIREMENTS}. Check the network, or name another Python in STEPSCOPE_PYTHON.`,
    );
    return target;
  });
  return { python, packages };
}

/** Only wheels, so that no package's build script runs outside the sandbox. */
export const PIP_INSTALL = ["pip", "install", "--quiet", "--no-user", "--no-deps", "--only-binary=:all:"];

/**
 * The cache's folder for a file of pins. If it is not there, `build` makes it in a workshop and returns its path, and it
 * is renamed: a kill leaves nothing in use, and of two runs the first to finish wins.
 */
export async function installOnce(
  python: Python,
  requirements: string,
  build: (workshop: string, destination: string) => Promise<string>,
): Promise<string> {
  const cache = join(cacheFolder(), "python");
  const destination = join(cache, `${python.tag}-${(await digestOfFile(requirements)).slice(0, 12)}`);
  if (existsSync(destination)) return destination;
  const workshop = await makeWorkshop(cache);
  try {
    await rename(await build(workshop, destination), destination).catch((error: unknown) => {
      if (!existsSync(destination)) throw error;
    });
  } finally {
    await rm(workshop, { recursive: true, force: true });
  }
  return destination;
}

export async function makeVenv({ executable }: Python, workshop: string): Promise<string> {
  const venv = join(workshop, "venv");
  await runPython(
    executable,
    ["venv", venv],
    `${executable} cannot make a virtual environment. On Debian and Ubuntu, install python3-venv.`,
  );
  return venv;
}

/** Also removes those that killed runs left. */
async function makeWorkshop(cache: string): Promise<string> {
  try {
    await mkdir(cache, { recursive: true });
    for (const name of (await readdir(cache)).filter((name) => name.startsWith(UNFINISHED))) {
      const status = await stat(join(cache, name)).catch(() => undefined);
      if (status && Date.now() - status.mtimeMs > ABANDONED_AFTER_MS) {
        await rm(join(cache, name), { recursive: true, force: true });
      }
    }
    return await mkdtemp(join(cache, `${UNFINISHED}-`));
  } catch (error) {
    throw new InputError(
      `${cache} cannot be written (${messageOf(error)}). Name a folder in STEPSCOPE_CACHE.`,
    );
  }
}

export async function runPython(executable: string, module: string[], advice: string): Promise<void> {
  try {
    await promisify(execFile)(executable, ["-I", "-m", ...module]);
  } catch (error) {
    const lastLine = messageOf(error).trim().split("\n").at(-1) ?? "";
    throw new InputError(`${advice}\n${lastLine.slice(0, 500)}`);
  }
}
