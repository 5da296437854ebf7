import { readdir } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { InputError } from "../errors.js";
import { collect, inMemory } from "../formats/lists.js";
import { jsonRows } from "./json-rows.js";
import { withoutOutputs } from "./outputs.js";
import type { Row } from "./row.js";

const MANY_RECORDS = /\.(?:jsonl|ndjson|csv|tsv|parquet|pq)$/i;
const PICTURE = /^image\.(?:png|jpe?g|webp|gif|tiff?|avif)$/i;

/** A folder of `.json` files of one record each, at any depth, as Visual Sketchpad's tasks are published. */
export async function* folderRows(folder: string): AsyncIterable<Row> {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const names = (await withoutOutputs(folder, await readdir(folder, { recursive: true })))
    // Such as .ipynb_checkpoints, and the ._ twins in an archive from a Mac.
    .filter((name) => !name.split(sep).some((part) => part.startsWith(".")))
    .sort(compare);
  const files = names.filter((name) => /\.json$/i.test(name));
  const advice = "Name one file of records, or a folder of .json files that hold one record each.";
  if (files.length === 0) throw new InputError(`${folder} is a folder without .json files. ${advice}`);
  const table = names.find((name) => MANY_RECORDS.test(name));
  if (table !== undefined)
    throw new InputError(
      `${join(folder, table)} would be left unread. Move it out of ${folder}, or name it alone.`,
    );

  const pictures = new Map(
    names.filter((name) => PICTURE.test(basename(name))).map((name) => [dirname(name), name]),
  );
  // A picture that lies beside several records is not known to be any one's.
  const places = files.map((name) => dirname(name)).sort();
  for (const [index, place] of places.entries()) if (place === places[index + 1]) pictures.delete(place);
  for (const name of files) {
    const file = join(folder, name);
    const own = [...(await collect(jsonRows(file), inMemory))];
    // Several files of many records are likely to be splits, which must not be mixed unasked.
    if (own.length !== 1) throw new InputError(`${file} holds ${own.length} records. ${advice}`);
    const picture = pictures.get(dirname(name));
    yield {
      ...own[0],
      name: name.replaceAll(sep, "/"),
      folder: dirname(file),
      picture: picture && basename(picture),
    };
  }
}
