import { randomBytes } from "node:crypto";
import { existsSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "../errors.js";
import { digestOf } from "./digest.js";

const PID_NAMESPACE = "/proc/self/ns/pid";

/** Containers may share a hostname, and yet not see each other's processes. */
const MACHINE = digestOf([hostname(), existsSync(PID_NAMESPACE) && readlinkSync(PID_NAMESPACE)]).slice(0, 8);

/** A tag within a file's name: the machine, the process and a random part. */
export const WRITER_TAG = String.raw`[0-9a-f]{8}-\d+-[0-9a-f]{8}`;

/** A new tag for a file that lasts only as long as this process needs it. */
export function writerTag(): string {
  return `${MACHINE}-${process.pid}-${randomBytes(4).toString("hex")}`;
}

/** Whether a tag's process is known to have ended. Of one on another machine nothing is known. */
export function hasEnded(tag: string): boolean {
  const [machine, id] = tag.split("-");
  if (machine !== MACHINE) return false;
  try {
    process.kill(Number(id), 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

export function describeWriter(tag: string): string {
  const [machine, id] = tag.split("-");
  return `process ${id}${machine === MACHINE ? "" : " of another machine or container"}`;
}
