import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

/** Each file of a folder, by its path within it. */
export type Files = Map<string, Buffer>;

export function filesOf(folder: string): Files {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name)).sort();
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path)]));
}

export function restore(files: Files, folder: string) {
  for (const [name, bytes] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
}

/** For comparing folders: a digest of each file, and of a log the lines that are whole, in any order. */
export function contentsOf(folder: string) {
  const digest = (name: string, bytes: Buffer) =>
    createHash("sha256")
      .update(/(stepscope-files|judge-replies)\.jsonl$/.test(name) ? wholeLines(bytes) : bytes)
      .digest("hex");
  return Object.fromEntries([...filesOf(folder)].map(([name, bytes]) => [name, digest(name, bytes)]));
}

function wholeLines(bytes: Buffer) {
  const lines = [...new Set(bytes.toString().split("\n"))].filter((line) => {
    try {
      return JSON.parse(line);
    } catch {
      return false;
    }
  });
  return lines.sort().join("\n");
}
