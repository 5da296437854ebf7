import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";

export const scratch = mkdtempSync(join(tmpdir(), "stepscope-traces-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Writes text, or records as JSON Lines, and returns the path. */
export function save(name: string, content: string | object[]): string {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    typeof content === "string" ? content : content.map((row) => JSON.stringify(row)).join("\n"),
  );
  return path;
}
