import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { VisionTransformer } from "../graph/vision-transformer.js";
import { activation, count, type Family } from "./architecture.js";
import { llama } from "./llama.js";
import { mistral } from "./mistral.js";
import { qwen2 } from "./qwen2.js";
import { qwen3 } from "./qwen3.js";

const TEXT_FAMILIES = { llama, mistral, qwen2, qwen3 };
type TextType = keyof typeof TEXT_FAMILIES;

/** A `text_config` that names its own family, or else is of `usual`. */
export function textConfig(usual: TextType): Family {
  const types = Object.keys(TEXT_FAMILIES) as TextType[];
  return z
    .looseObject({ model_type: z.enum(types, `${NOT_IMPLEMENTED} language model`).default(usual) })
    .transform((config, context) => {
      const result = TEXT_FAMILIES[config.model_type].safeParse(config, { reportInput: true });
      if (result.success) return { ...result.data, config: [config.model_type, result.data.config] };
      context.issues.push(...(result.error.issues as z.core.$ZodRawIssue[]));
      // eslint-disable-next-line @typescript-eslint/no-unsafe-never -- zod discards the value once there is an issue.
      return z.NEVER;
    });
}

/** A square's side, which some configs give twice. */
export const side = z.union([
  count,
  z
    .tuple([count, count])
    .refine(([a, b]) => a === b, NOT_IMPLEMENTED)
    .transform(([a]) => a),
]);

/** A `vision_config` in CLIP's field names, with CLIP's defaults. */
export const towerFields = z.object({
  hidden_size: count.default(768),
  intermediate_size: count.default(3072),
  num_hidden_layers: count.default(12),
  num_attention_heads: count.default(12),
  image_size: side.default(224),
  patch_size: side.default(32),
  hidden_act: activation.default("quick_gelu"),
  layer_norm_eps: z.number().nonnegative().default(1e-5),
});

export function towerOf(
  config: z.output<typeof towerFields>,
): Omit<VisionTransformer, "names"> & { patch: number; across: number } {
  return {
    width: config.hidden_size,
    inner: config.intermediate_size,
    heads: config.num_attention_heads,
    activation: config.hidden_act,
    epsilon: config.layer_norm_eps,
    patch: config.patch_size,
    across: Math.floor(config.image_size / config.patch_size),
  };
}
