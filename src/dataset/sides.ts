import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJson } from "../formats/schema.js";

export const SIDES_FILE = "sides.json";

const sidesSchema = z.record(z.string(), z.enum(["train", "test"]));

/** The side of each question that was ever kept in a folder, by `questionOf`. The surplus is on train's. */
export type Sides = z.output<typeof sidesSchema>;

export async function readSides(folder: string): Promise<Sides> {
  const path = join(folder, SIDES_FILE);
  return existsSync(path) ? readJson(path, sidesSchema) : {};
}
