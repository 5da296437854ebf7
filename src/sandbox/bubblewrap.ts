import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { codeOf, InputError, messageOf } from "../errors.js";
import { packagePath } from "../package.js";
import { type Isolation, workerArguments, workerVariables } from "./launch.js";

const bwrap = (...args: string[]): Promise<{ stdout: string }> => promisify(execFile)("bwrap", args);

const NAMESPACES = [
  ["--unshare-all", "--unshare-user"],
  ["--uid", "65534", "--gid", "65534", "--cap-drop", "ALL"],
  ["--hostname", "sandbox", "--new-session", "--die-with-parent"],
].flat();

const SYSTEM_LIBRARIES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"];
const DEVICES = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

// Fixed places, so that no path tells of the user, and results agree between machines.
const PREFIX = "/python";
const LAYOUT = { packages: "/packages", code: "/stepscope", scratch: "/tmp" };

/** Isolation on Linux. The worker gets libraries, a few devices and its scratch folder, and no /proc. */
export async function openBubblewrap(): Promise<Isolation> {
  const { stdout: help } = await bwrap("--help").catch(refuse);
  await bwrap(...NAMESPACES, "--ro-bind", "/", "/", "true").catch(refuse);
  // Without --size, as on Ubuntu 22.04, the supervisor's watch on the folder is the only bound.
  const canSize = help.includes("--size");

  return ({ python, packages }, limits) => {
    const variables = {
      ...workerVariables(LAYOUT),
      PYTHONHOME: PREFIX,
      LD_LIBRARY_PATH: python.libraries.map((name) => join(PREFIX, name)).join(":"),
    };
    const args = [
      NAMESPACES,
      ...SYSTEM_LIBRARIES.map((path) => ["--ro-bind-try", path, path]),
      ...DEVICES.map((path) => ["--dev-bind", path, path]),
      ...python.libraries.map((name) => ["--ro-bind-try", join(python.prefix, name), join(PREFIX, name)]),
      ["--ro-bind", python.executable, join(PREFIX, "bin/python")],
      ["--ro-bind", packages, LAYOUT.packages],
      ["--ro-bind", packagePath("python"), LAYOUT.code],
      canSize ? ["--size", String(limits.scratch_bytes)] : [],
      ["--tmpfs", LAYOUT.scratch, "--chdir", LAYOUT.scratch],
      ["--remount-ro", "/"],
      ["--unsetenv", "PATH"],
      ...Object.entries(variables).map((variable) => ["--setenv", ...variable]),
      [join(PREFIX, "bin/python"), ...workerArguments(limits)],
    ];
    return { command: "bwrap", args: args.flat() };
  };
}

function refuse(error: unknown): never {
  if (codeOf(error) === "ENOENT") {
    throw new InputError(
      "Model-written code runs only in a sandbox, and bubblewrap is not installed. " +
        "Install it: apt-get install bubblewrap, dnf install bubblewrap, or conda install -c conda-forge bubblewrap.",
    );
  }
  throw new InputError(
    "Model-written code runs only in a sandbox, and bubblewrap cannot make one here " +
      `(${messageOf(error).trim().split("\n").at(-1) ?? ""}). It needs user namespaces: check the sysctls ` +
      "user.max_user_namespaces and kernel.unprivileged_userns_clone, on Ubuntu 24.04 and later enable the " +
      "AppArmor profile bwrap-userns-restrict, and in a container allow them in its seccomp and AppArmor profiles.",
  );
}
