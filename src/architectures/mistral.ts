import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import { count, type Family } from "./architecture.js";
import { llamaFields, llamaLike } from "./llama.js";

export const mistral: Family = llamaFields
  .extend({
    intermediate_size: count.default(14_336),
    num_key_value_heads: count.nullable().default(8),
    max_position_embeddings: count.default(131_072),
    sliding_window: count.nullable().default(4096),
    // With this field transformers loads the checkpoint as another family, Ministral.
    layer_types: z.undefined(NOT_IMPLEMENTED).optional(),
  })
  .transform((config) => llamaLike(config, { window: () => config.sliding_window }));
