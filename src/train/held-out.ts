import { imageExtension } from "../dataset/problems.js";
import { questionOf, wordsOf } from "../dataset/question.js";
import { InputError } from "../errors.js";
import { hasField } from "../traces/fields.js";
import { type ReadOptions, readTraces } from "../traces/records.js";
import { readRows } from "../traces/rows.js";
import type { TrainSettings } from "./options.js";

/** The questions that must not be trained on, by `questionOf`. */
export async function readHeldOut(settings: TrainSettings): Promise<Set<string>> {
  const questions = new Set<string>();
  for (const given of settings.heldOut) {
    const file = typeof given === "string" ? { ...(await inherited(given, settings)), data: given } : given;
    for (const trace of await readTraces(file.data, file)) {
      for (const image of wordsOf(trace) === "" ? trace.images : []) {
        if ((await imageExtension(image)) !== undefined) continue;
        throw new InputError(
          `${file.data}: the held-out problem ${trace.trace} has no words, and ${image} is missing or no image, ` +
            "so it could be trained on unnoticed. --image-root names the images' folder.",
        );
      }
      questions.add(questionOf(trace));
    }
  }
  return questions;
}

/** The training data's options, less the fields that this file lacks, such as a response. */
async function inherited(file: string, { fields = {}, imageRoot }: ReadOptions): Promise<ReadOptions> {
  const rows = await readRows(file);
  const present = Object.entries(fields).filter(([, path]) => path === "" || hasField(rows, path));
  return { fields: Object.fromEntries(present), imageRoot };
}
