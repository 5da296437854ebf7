import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { linesOf } from "../formats/appending.js";
import { OWN_FILES, recordedOutputs } from "../formats/ownership.js";
import { parseOrIgnore } from "../formats/schema.js";
import { readText } from "../text.js";

const storeSchema = z.object({ format: z.int(), stepscope: z.string() });
const generatedSchema = z.object({ generation: z.object({ key: z.string() }) });

/** `names`, which are relative to `folder`, without those that Stepscope wrote. An --out may lie among the records. */
export async function withoutOutputs(folder: string, names: readonly string[]): Promise<string[]> {
  const outputs = new Set<string>();
  for (const name of names) {
    const [place, path] = [dirname(name), join(folder, name)];
    if (basename(name) === OWN_FILES) {
      for (const output of await recordedOutputs(dirname(path))) outputs.add(join(place, output));
      // The trainer names its own files.
      if ((await recordedOutputs(dirname(path), "train")).length > 0) outputs.add(place);
    } else if (basename(name) === "manifest.json") {
      if (parseOrIgnore(storeSchema, await readText(path))) outputs.add(place);
    } else if (name.endsWith(".jsonl.shares") || (name.endsWith(".jsonl") && (await isGenerated(path)))) {
      outputs.add(name);
    }
  }
  const isOutput = (name: string): boolean => name !== "." && (outputs.has(name) || isOutput(dirname(name)));
  return names.filter((name) => !isOutput(name));
}

async function isGenerated(path: string): Promise<boolean> {
  for await (const line of linesOf(path)) return parseOrIgnore(generatedSchema, line) !== undefined;
  return false;
}
