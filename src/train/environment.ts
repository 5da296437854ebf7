import { delimiter, join } from "node:path";
import { packagePath } from "../package.js";
import type { Progress } from "../progress.js";
import { installOnce, makeVenv, PIP_INSTALL, runPython } from "../sandbox/environment.js";
import { findPython } from "../sandbox/python.js";

export const trainerFile = (name: string): string => packagePath(`python/trainers/${name}`);

/** It unpacks torch's gigabytes several times as fast as pip. */
const UV = "uv==0.14.0";

/** Nothing is reported to anyone, and nothing downloaded: Stepscope has fetched the model already. */
const PRIVATE = {
  HF_HUB_OFFLINE: "1",
  HF_DATASETS_OFFLINE: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
  DO_NOT_TRACK: "1",
  WANDB_MODE: "disabled",
  OTEL_SDK_DISABLED: "true",
};

/** These would bring in other packages than the pinned ones, or send LLaMA-Factory to another hub or launcher. */
const NOT_INHERITED = /^(PYTHON|USE_|ACCELERATE_)/;

export interface TrainerEnvironment {
  python: string;
  variables: NodeJS.ProcessEnv;
}

/** One environment holds LLaMA-Factory and TRL. It is installed at its first use. */
export async function openTrainerEnvironment(
  progress: Progress,
  { deepspeed = false } = {},
): Promise<TrainerEnvironment> {
  const base = await findPython("Training", 11);
  const requirements = trainerFile("requirements.txt");
  const venv = await installOnce(base, requirements, async (workshop, destination) => {
    progress.note(
      `Installing LLaMA-Factory, TRL and torch, once, in ${destination}. On Linux they take 6 GB.`,
    );
    const made = await makeVenv(base, workshop);
    const python = join(made, "bin/python");
    await runPython(python, [...PIP_INSTALL, UV], `pip could not install ${UV}. Check the network.`);
    await installPins(python, requirements, workshop, "--only-binary=:all:");
    return made;
  });
  const python = join(venv, "bin/python");
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  const variables: NodeJS.ProcessEnv = {
    ...Object.fromEntries(inherited),
    ...PRIVATE,
    PYTHONUNBUFFERED: "1",
  };
  if (!deepspeed) return { python, variables };

  const pins = trainerFile("deepspeed.txt");
  const packages = await installOnce(base, pins, async (workshop, destination) => {
    progress.note(`Installing DeepSpeed, once, in ${destination}.`);
    const target = join(workshop, "packages");
    await installPins(python, pins, workshop, `--target=${target}`);
    return target;
  });
  // DeepSpeed compiles its kernels with the ninja that comes with it.
  const PATH = [join(packages, "bin"), variables.PATH].join(delimiter);
  return { python, variables: { ...variables, PATH, PYTHONPATH: packages } };
}

/** uv's cache goes with the workshop, or it would keep a second copy of everything. */
function installPins(python: string, pins: string, workshop: string, option: string): Promise<void> {
  const place = [`--python=${python}`, `--cache-dir=${join(workshop, "cache")}`];
  return runPython(
    python,
    ["uv", "pip", "install", "--quiet", "--no-deps", ...place, option, `--requirement=${pins}`],
    `uv could not install ${pins}. Check the network and the disk, name a mirror in UV_DEFAULT_INDEX, ` +
      "or name another Python in STEPSCOPE_PYTHON.",
  );
}
