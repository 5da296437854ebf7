import { spawnSync } from "node:child_process";
import { existsSync, statSync, truncateSync } from "node:fs";
import { relative, resolve } from "node:path";
import { type Files, filesOf } from "./folders.js";

/** What the stand-in for node:fs/promises watches and does. */
export const disk = {
  folder: undefined as string | undefined,
  /** If set, it gets each state of the folder that a kill could leave, half-written files included. */
  moments: undefined as Files[] | undefined,
  writes: 0,
  /** From this write on, the disk is full. */
  fullAt: Infinity,
};

const CHANGES = ["writeFile", "appendFile", "rename", "link", "rm"] as const;
const ENDED = spawnSync("true").pid;

/** In names, this process gives way to one that has ended, as it would have. */
function afterDeath(files: Files): Files {
  return new Map([...files].map(([name, bytes]) => [name.replace(`-${process.pid}-`, `-${ENDED}-`), bytes]));
}

/** node:fs/promises, with the changes to `disk.folder` made one at a time. */
export function watched(real: typeof import("node:fs/promises")) {
  let queue: Promise<unknown> = Promise.resolve();

  async function change(name: (typeof CHANGES)[number], folder: string, path: string, rest: unknown[]) {
    const isWrite = name.endsWith("File");
    const before = name === "appendFile" && existsSync(path) ? statSync(path).size : 0;
    await Reflect.apply(real[name], undefined, [path, ...rest]);
    const half = isWrite ? (before + statSync(path).size) >> 1 : 0;
    if (isWrite && disk.writes++ >= disk.fullAt) {
      truncateSync(path, half);
      throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
    }
    if (!disk.moments || !existsSync(folder)) return;
    const files = filesOf(folder);
    const own = relative(folder, path);
    if (isWrite) disk.moments.push(afterDeath(new Map(files).set(own, files.get(own)!.subarray(0, half))));
    disk.moments.push(afterDeath(files));
  }

  const changed = CHANGES.map((name) => [
    name,
    (path: string, ...rest: unknown[]) => {
      const { folder } = disk;
      if (folder === undefined || !resolve(path).startsWith(folder))
        return Reflect.apply(real[name], undefined, [path, ...rest]);
      const result = queue.then(() => change(name, folder, path, rest));
      queue = result.catch(() => {});
      return result;
    },
  ]);
  return { ...real, ...Object.fromEntries(changed) };
}
