import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { digestOfFile } from "../formats/digest.js";
import { parseOrIgnore } from "../formats/schema.js";
import { jsonText, writeWhole } from "../formats/writing.js";
import { readText } from "../text.js";
import { CHECKSUMS_FILE, MANIFEST_FILE } from "./layout.js";

/** For each file, the digests of what Stepscope may have left in it: two while it is being replaced. */
const checksumsSchema = z.record(z.string(), z.array(z.string()));

/**
 * Brings a store's text files up to date, unless that would undo an edit. Their digests are not in the usual list of
 * our files, since shares on several machines cannot safely append to one.
 */
export async function rewriteFiles(
  store: string,
  files: Record<string, () => Iterable<string>>,
): Promise<void> {
  const list = join(store, CHECKSUMS_FILE);
  // Read before the files, which another share may be replacing.
  const listed = existsSync(list) ? await readText(list) : undefined;
  const known = parseOrIgnore(checksumsSchema, listed);
  const [during, after]: Record<string, string[]>[] = [{}, {}];
  const outdated: string[] = [];
  for (const [name, content] of Object.entries(files)) {
    const path = join(store, name);
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    const present = size === undefined ? undefined : await digestOfFile(path);
    const { whole, start } = digestsOf(content(), size ?? 0);
    during[name] = after[name] = [whole];
    if (present === whole) continue;
    outdated.push(name);
    if (present === undefined) continue;
    // The manifest is there before the list is. A file that was only cut off has nothing to lose.
    const isOurs = known
      ? Object.hasOwn(known, name) && known[name].includes(present)
      : name === MANIFEST_FILE;
    if (!isOurs && present !== start) {
      const advice =
        name === MANIFEST_FILE
          ? `Give the change as an option, such as --name, or delete ${list} to let it go.`
          : "Put new labels in the records. Then move that file out of the store and run the command again: the states are kept.";
      throw new InputError(
        `${path} ${known ? "has" : "may have"} been changed since Stepscope wrote it, and this run would undo that. ${advice}`,
      );
    }
    during[name] = [present, whole];
  }
  if (jsonText(during) !== listed) await writeWhole(list, jsonText(during));
  for (const name of outdated) await writeWhole(join(store, name), files[name]());
  if (jsonText(after) !== jsonText(during)) await writeWhole(list, jsonText(after));
}

/** Of all the text, and of its first `size` bytes. */
function digestsOf(parts: Iterable<string>, size: number): { whole: string; start: string } {
  const [whole, start] = [createHash("sha256"), createHash("sha256")];
  let left = size;
  for (const part of parts) {
    const bytes = Buffer.from(part);
    whole.update(bytes);
    start.update(bytes.subarray(0, Math.max(left, 0)));
    left -= bytes.length;
  }
  return { whole: whole.digest("hex"), start: start.digest("hex") };
}
