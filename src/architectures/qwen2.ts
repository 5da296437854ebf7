import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import { count, type Family } from "./architecture.js";
import { llamaFields, llamaLike } from "./llama.js";

export const qwenFields = llamaFields.extend({
  vocab_size: count.default(151_936),
  intermediate_size: count.default(22_016),
  num_key_value_heads: count.nullable().default(32),
  max_position_embeddings: count.default(32_768),
  use_sliding_window: z.boolean().default(false),
  sliding_window: count.nullable().default(4096),
  max_window_layers: z.int().default(28),
  layer_types: z.array(z.enum(["full_attention", "sliding_attention"], NOT_IMPLEMENTED)).nullish(),
});

/** Released configs give `sliding_window` a value, but it counts only with `use_sliding_window`. */
export function qwenWindow(config: z.output<typeof qwenFields>): (block: number) => number | null {
  return (block) => {
    const slides = config.layer_types
      ? config.layer_types[block] === "sliding_attention"
      : block >= config.max_window_layers;
    return config.use_sliding_window && slides ? config.sliding_window : null;
  };
}

/** Qwen2 and Qwen2.5. No config field tells of their biases. */
export const qwen2: Family = qwenFields.transform((config) =>
  llamaLike(config, { queryKeyValueBias: true, window: qwenWindow(config) }),
);
