import { z } from "zod";
import { InputError } from "../errors.js";
import { readJson } from "../formats/schema.js";
import type { Checkpoint } from "./checkpoint.js";
import { optionalFile } from "./source.js";

const fields = z.record(z.string(), z.unknown());

/** The image processor's settings, less those that are null. transformers 5 nests them in processor_config.json. */
export async function readProcessorConfig({
  source: base,
  sources,
}: Checkpoint): Promise<Record<string, unknown>> {
  for (const source of sources) {
    const whole = await optionalFile(source, "processor_config.json");
    const own = await optionalFile(source, "preprocessor_config.json");
    const nested =
      whole === undefined
        ? undefined
        : (await readJson(whole, z.object({ image_processor: fields.optional() }))).image_processor;
    const config = nested ?? (own === undefined ? undefined : await readJson(own, fields));
    if (config) return Object.fromEntries(Object.entries(config).filter(([, value]) => value !== null));
  }
  throw new InputError(
    `${base.name} has no preprocessor_config.json, which says how it takes images. Copy it from the model that this one was trained from.`,
  );
}
