import { readFile } from "node:fs/promises";
import { codeOf, InputError, messageOf } from "./errors.js";

/** A user's UTF-8 file as text, without its byte-order mark. */
export async function readText(path: string): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path));
  } catch (error) {
    switch (codeOf(error)) {
      case "ENOENT":
        throw new InputError(`${path} does not exist.`);
      case "EISDIR":
        throw new InputError(`${path} is a folder; name a file.`);
      case "ERR_ENCODING_INVALID_ENCODED_DATA":
        throw new InputError(`${path} is not UTF-8 text. Save it as UTF-8.`);
      default:
        throw new InputError(`${path} cannot be read: ${messageOf(error)}`);
    }
  }
}
