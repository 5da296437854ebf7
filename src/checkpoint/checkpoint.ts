import type { Progress } from "../progress.js";
import { type Config, readConfig } from "./config.js";
import { openSource, type Source } from "./source.js";
import { openTemplate, type PromptTemplate } from "./template.js";
import { openTokenizer, type Tokenizer } from "./tokenizer.js";

/** All of a checkpoint but its weights, which may still have to be downloaded. */
export interface Checkpoint {
  source: Source;
  config: Config;
  tokenizer: Tokenizer;
  template: PromptTemplate;
}

export async function openCheckpoint(
  options: { model: string; template?: string },
  progress: Progress,
): Promise<Checkpoint> {
  const source = await openSource(options.model, progress);
  return {
    source,
    config: await readConfig(source),
    tokenizer: await openTokenizer(source),
    template: await openTemplate(source, options.template, progress),
  };
}
