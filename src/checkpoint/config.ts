import { z } from "zod";
import { readJson } from "../formats/schema.js";
import { LARGEST } from "../largest.js";
import { refuseOtherFormats, requiredFile, type Source } from "./source.js";

/** A config value that changes the computation in a way that Stepscope does not implement. */
export const NOT_IMPLEMENTED = "Stepscope does not implement that";

const QUANTISED = "quantised weights are not supported; use a bf16, f16 or f32 copy";

const DIMENSION = /_(?:size|dim|heads|layers)$|^n_(?:layer|head|embd|inner)$|^depth$/;

/** What no family may have. Each architecture checks its own fields. */
const configSchema = z
  .object({
    model_type: z.string().refine((type) => type !== "internvl_chat", {
      error:
        "this is InternVL's own format; use the same checkpoint in transformers' format, whose name ends in \"-HF\"",
    }),
    quantization_config: z.null(QUANTISED).optional(),
    // As MLX writes it.
    quantization: z.null(QUANTISED).optional(),
    auto_map: z
      .record(z.string(), z.unknown())
      .refine((classes) => !Object.keys(classes).some((name) => name.startsWith("AutoModel")), {
        error: "the checkpoint brings its own model code, which Stepscope does not run",
      })
      .nullish(),
    is_causal: z.literal(true, NOT_IMPLEMENTED).optional(),
    per_layer_config: z.strictObject({}, NOT_IMPLEMENTED).nullish(),
  })
  .loose()
  // Tables are built from these before any tensor is there to contradict them.
  .superRefine((config, context) => {
    for (const part of [config, config.text_config, config.vision_config]) {
      for (const [key, value] of Object.entries(part ?? {})) {
        if (DIMENSION.test(key) && typeof value === "number" && value > LARGEST.dimension)
          context.addIssue({ code: "custom", message: `${key} is ${value}, beyond that of any model` });
      }
    }
  });

export type Config = z.output<typeof configSchema>;

export async function readConfig(source: Source): Promise<Config> {
  if (!source.files.includes("config.json")) refuseOtherFormats(source.name, source.files);
  const advice = "Name a checkpoint as transformers saves it.";
  return readJson(await requiredFile(source, "config.json", advice), configSchema);
}
