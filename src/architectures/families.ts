import type { Config } from "../checkpoint/config.js";
import { InputError } from "../errors.js";
import { validate } from "../formats/schema.js";
import type { Architecture, Family } from "./architecture.js";
import { gpt2 } from "./gpt2.js";
import { llama } from "./llama.js";
import { mistral } from "./mistral.js";
import { qwen2 } from "./qwen2.js";
import { qwen3 } from "./qwen3.js";

/** By `model_type`. */
const FAMILIES = new Map<string, Family>(Object.entries({ gpt2, llama, mistral, qwen2, qwen3 }));

/** `checkpoint` names the config's owner in messages. */
export function architectureOf(config: Config, checkpoint: string): Architecture {
  const family = FAMILIES.get(config.model_type);
  if (!family) {
    throw new InputError(
      `${checkpoint} has the model_type "${config.model_type}", which Stepscope does not implement. ` +
        `It runs ${[...FAMILIES.keys()].join(", ")}; states from other models can be brought in with "stepscope import".`,
    );
  }
  return validate(family, config, `config.json of ${checkpoint}`);
}
