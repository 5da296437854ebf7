import { join } from "node:path";
import { validate } from "../../src/formats/schema.js";
import { silent } from "../../src/progress.js";
import { type TrainOptions, trainOptionsSchema } from "../../src/train/options.js";
import { planTraining } from "../../src/train/plan.js";
import { fixture, scratch, writeLines } from "../support/files.js";

export const RECORD = {
  question: "Halve 8.",
  response: "Step 1: Halve it.\nStep 2: \\boxed{4}",
  answer: "4",
};

export const optionsWith = (changes: Partial<TrainOptions> = {}): TrainOptions => ({
  recipe: "geomathcode-lora",
  model: fixture("checkpoints/qwen2"),
  data: writeLines([RECORD]),
  out: join(scratch(), "run"),
  ...changes,
});

export const settingsWith = (changes: Partial<TrainOptions> = {}) =>
  validate(trainOptionsSchema, optionsWith(changes), "train");

export const plan = async (changes: Partial<TrainOptions> = {}) =>
  planTraining(settingsWith(changes), silent);
