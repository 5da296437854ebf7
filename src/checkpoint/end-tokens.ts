import { z } from "zod";
import { readJson, validate } from "../formats/schema.js";
import type { Checkpoint } from "./checkpoint.js";
import { optionalFile } from "./source.js";
import { readSpecialTokens } from "./tokenizer-config.js";

const endsSchema = z.object({ eos_token_id: z.union([z.int(), z.array(z.int())]).nullish() });

/**
 * The ids that end an answer: the generation config's, as in transformers, and also the tokenizer's and the
 * template's, since a fine-tuned base model often ends its turns with a token that its configs never learnt of.
 */
export async function readEndTokens({
  source,
  vocabulary,
  config,
  tokenizer,
  template,
}: Checkpoint): Promise<Set<number>> {
  const path = await optionalFile(source, "generation_config.json");
  const generation = path === undefined ? {} : await readJson(path, endsSchema);
  const own = validate(endsSchema.extend({ text_config: endsSchema.optional() }), config, source.name);
  const configured = generation.eos_token_id ?? own.eos_token_id ?? own.text_config?.eos_token_id ?? [];
  const named = [(await readSpecialTokens(vocabulary)).eos_token, template.endToken];
  return new Set(
    [configured, ...named.map((token) => (token === undefined ? [] : (tokenizer.idOf(token) ?? [])))].flat(),
  );
}
