import { createReadStream, statSync } from "node:fs";
import { codeOf, InputError, messageOf } from "./errors.js";
import { LARGEST } from "./largest.js";
import { byteSize } from "./progress.js";

/** A user's UTF-8 file as text, without its byte-order mark. */
export async function readText(path: string): Promise<string> {
  let text = "";
  let size: number | undefined;
  for await (const part of textParts(path)) {
    size ??= statSync(path).size;
    // A pipe has no size.
    if (Math.max(size, text.length + part.length) > LARGEST.textFile) {
      throw new InputError(
        `${path} is over ${byteSize(LARGEST.textFile)}, too much to read whole. Check that it is the right file.`,
      );
    }
    text += part;
  }
  return text;
}

/** The same in parts, for a file of any size. */
export async function* textParts(path: string): AsyncGenerator<string, undefined> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let isFirst = true;
  try {
    for await (const bytes of createReadStream(path) as AsyncIterable<Buffer>) {
      if (isFirst) refusePointer(path, bytes);
      isFirst = false;
      yield decoder.decode(bytes, { stream: true });
    }
    yield decoder.decode();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`${path} ${explain(error)}`);
  }
}

function explain(error: unknown): string {
  switch (codeOf(error)) {
    case "ENOENT":
      return "does not exist.";
    case "EISDIR":
      return "is a folder; name a file.";
    case "ERR_ENCODING_INVALID_ENCODED_DATA":
      return "is not UTF-8 text. Save it as UTF-8.";
    default:
      return `cannot be read: ${messageOf(error)}`;
  }
}

/** A clone that was made without Git LFS has a few lines of text in place of each large file. `start` is its first bytes. */
export function refusePointer(path: string, start: Buffer): void {
  if (start.toString("latin1", 0, 23) === "version https://git-lfs")
    throw new InputError(
      `${path} is a Git LFS pointer, not the file itself. Run "git lfs pull" in its folder.`,
    );
}
