import { z } from "zod";
import { readJson } from "../formats/schema.js";
import { optionalFile, type Source } from "./source.js";

const flag = z.boolean().default(false);
const addedToken = z.object({
  content: z.string(),
  special: flag,
  lstrip: flag,
  rstrip: flag,
  normalized: flag,
  single_word: flag,
});

const namedTemplates = z.array(z.object({ name: z.string(), template: z.string() }));

const tokenizerConfigSchema = z
  .object({
    added_tokens_decoder: z.record(z.string(), addedToken).default({}),
    chat_template: z.union([z.string(), namedTemplates]).nullish(),
  })
  .loose();

export type TokenizerConfig = z.output<typeof tokenizerConfigSchema>;

export async function readTokenizerConfig(source: Source): Promise<TokenizerConfig> {
  const path = await optionalFile(source, "tokenizer_config.json");
  return path === undefined ? tokenizerConfigSchema.parse({}) : readJson(path, tokenizerConfigSchema);
}

const specialToken = z.union([z.string(), addedToken.transform(({ content }) => content)]);

/** `bos_token`, `eos_token` and the like, which chat templates use as variables. */
export async function readSpecialTokens(source: Source): Promise<Partial<Record<string, string>>> {
  const path = await optionalFile(source, "special_tokens_map.json");
  const map = path === undefined ? {} : await readJson(path, z.record(z.string(), z.unknown()));
  const config = await readTokenizerConfig(source);
  // transformers reads the older file only where the config does not list the added tokens.
  const entries = Object.keys(config.added_tokens_decoder).length > 0 ? config : { ...config, ...map };
  const tokens: Record<string, string> = {};
  for (const [name, value] of Object.entries(entries)) {
    const token = specialToken.safeParse(value);
    if (name.endsWith("_token") && token.success) tokens[name] = token.data;
  }
  return tokens;
}
