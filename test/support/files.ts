import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { onTestFinished } from "vitest";
import { packagePath } from "../../src/package.js";

export const fixture = (path: string) => packagePath(`test/fixtures/${path}`);

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "stepscope-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function readLines(path: string) {
  return readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export function writeLines(values: unknown[], path = join(scratch(), "records.jsonl")) {
  writeFileSync(path, values.map((value) => `${JSON.stringify(value)}\n`).join(""));
  return path;
}

export function editJson(path: string, changes: object) {
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...changes }));
}

export function copyFixture(path: string) {
  const folder = join(scratch(), basename(path));
  cpSync(fixture(path), folder, { recursive: true });
  return folder;
}

/** A copy of one of the small checkpoints, with changes to its config.json. */
export function copyCheckpoint(name: string, changes = {}) {
  const folder = copyFixture(`checkpoints/${name}`);
  editJson(join(folder, "config.json"), changes);
  return folder;
}
