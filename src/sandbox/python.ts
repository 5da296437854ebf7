import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { z } from "zod";
import { InputError } from "../errors.js";

const pythonSchema = z.object({
  /** The interpreter itself, never a shim or a link in a virtual environment. */
  executable: z.string(),
  prefix: z.string(),
  /** The folders under `prefix` that hold the standard library and shared libraries. */
  libraries: z.array(z.string()),
  /** Such as `cpython-312-x86_64-linux-gnu`. Interpreters with the same tag can share packages. */
  tag: z.string(),
});

export type Python = z.output<typeof pythonSchema>;

const DESCRIBE = `
import json, os, sys, sysconfig
assert sys.version_info >= (3, int(sys.argv[1])) and sys.implementation.name == "cpython"
print(json.dumps({
    "executable": os.path.realpath(sys._base_executable),
    "prefix": os.path.realpath(sys.base_prefix),
    "libraries": sorted({"lib", sys.platlibdir}),
    "tag": sysconfig.get_config_var("SOABI") + "-" + os.uname().machine,
}))`;

const USUAL_NAMES = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python3.10"];

/** The interpreter that `STEPSCOPE_PYTHON` names, or else the first on the path that is new enough. */
export async function findPython(purpose = "Running code", minor = 10): Promise<Python> {
  const chosen = process.env.STEPSCOPE_PYTHON;
  for (const name of chosen ? [chosen] : USUAL_NAMES) {
    const answer = await promisify(execFile)(name, ["-I", "-c", DESCRIBE, String(minor)]).catch(
      () => undefined,
    );
    if (answer) return pythonSchema.parse(JSON.parse(answer.stdout));
  }
  throw new InputError(
    chosen
      ? `STEPSCOPE_PYTHON is ${chosen}, which is not CPython 3.${minor} or later. Name one that is, or unset it.`
      : `${purpose} needs Python 3.${minor} or later, and none is on the path. Install it ` +
          "(apt-get install python3 python3-venv, or brew install python), or name it in STEPSCOPE_PYTHON.",
  );
}
