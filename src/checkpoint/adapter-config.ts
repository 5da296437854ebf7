import { z } from "zod";
import { readJson } from "../formats/schema.js";
import { NOT_IMPLEMENTED } from "./config.js";
import { requiredFile, type Source } from "./source.js";

export const ADAPTER_CONFIG = "adapter_config.json";

/** These decide only which tensors there are, or how they were trained. */
const HARMLESS = [
  "auto_mapping",
  "bias",
  "eva_config",
  "exclude_modules",
  "fan_in_fan_out",
  "inference_mode",
  "layers_pattern",
  "layers_to_transform",
  "lora_dropout",
  "megatron_core",
  "modules_to_save",
  "peft_version",
  "qalora_group_size",
  "runtime_config",
  "target_modules",
  "task_type",
];

/** As in PEFT, a key is a regular expression for the end of a module's name. */
const patterns = z
  .record(z.string(), z.number().positive())
  .nullish()
  .transform((values, context) =>
    Object.entries(values ?? {}).flatMap(([key, value]) => {
      try {
        return { key, value, pattern: new RegExp(`^(.*\\.)?(${key})$`) };
      } catch {
        context.addIssue({ code: "custom", message: `${key} is not a regular expression` });
        return [];
      }
    }),
  );

const isUnset = (value: unknown): boolean =>
  !value || (typeof value === "object" && Object.keys(value).length === 0);

const schema = z
  .object({
    ...Object.fromEntries(HARMLESS.map((key) => [key, z.unknown().optional()])),
    peft_type: z.literal("LORA", `${NOT_IMPLEMENTED} kind of adapter`),
    base_model_name_or_path: z.string().nullish(),
    revision: z.string().nullish(),
    r: z.int().positive().default(8),
    lora_alpha: z
      .number()
      .refine(
        (alpha) => alpha !== 0,
        "the adapter would change nothing. verl's model merger writes that; put in the value that you trained with",
      )
      .default(8),
    use_rslora: z.boolean().default(false),
    use_dora: z.boolean().default(false),
    rank_pattern: patterns,
    alpha_pattern: patterns,
    // The others, such as PiSSA and LoftQ, change the base weights too.
    init_lora_weights: z
      .literal([true, false, "gaussian", "eva", "orthogonal"], `${NOT_IMPLEMENTED} initialisation`)
      .optional(),
  })
  // PEFT keeps gaining variants, each switched on by a new field.
  .catchall(z.unknown().refine(isUnset, `${NOT_IMPLEMENTED}; merge the adapter with merge_and_unload`));

export type AdapterConfig = z.output<typeof schema>;

export async function readAdapterConfig(source: Source): Promise<AdapterConfig> {
  return readJson(await requiredFile(source, ADAPTER_CONFIG, "Name an adapter as PEFT saves it."), schema);
}
