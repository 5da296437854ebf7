import { realpath, stat } from "node:fs/promises";
import { sep } from "node:path";
import { codeOf } from "../errors.js";

/** A store may come from someone else, and must not be able to name another of the user's files, even by a link. */
export async function isFileWithin(folder: string, path: string): Promise<boolean> {
  try {
    return (await realpath(path)).startsWith((await realpath(folder)) + sep) && (await stat(path)).isFile();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return false;
    throw error;
  }
}
