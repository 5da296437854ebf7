import { z } from "zod";
import { count, type Family } from "./architecture.js";
import { llamaLike } from "./llama.js";
import { qwenFields, qwenWindow } from "./qwen2.js";

export const qwen3: Family = qwenFields
  .extend({ head_dim: count.default(128), attention_bias: z.boolean().default(false) })
  .transform((config) =>
    llamaLike(config, {
      queryKeyValueBias: config.attention_bias,
      outputBias: config.attention_bias,
      headNorm: true,
      window: qwenWindow(config),
    }),
  );
