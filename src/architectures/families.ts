import type { Config } from "../checkpoint/config.js";
import { InputError } from "../errors.js";
import { validate } from "../formats/schema.js";
import type { Architecture, Family } from "./architecture.js";
import { gemma3, gemma3Text } from "./gemma3.js";
import { gpt2 } from "./gpt2.js";
import { internVl } from "./internvl.js";
import { llama } from "./llama.js";
import { llavaNext } from "./llava-next.js";
import { mistral } from "./mistral.js";
import { qwen2 } from "./qwen2.js";
import { qwen35, qwen35Text } from "./qwen3-5.js";
import { qwen3Vl } from "./qwen3-vl.js";
import { qwen3 } from "./qwen3.js";
import { smolVlm } from "./smolvlm.js";

/** By `model_type`. */
const FAMILIES = new Map<string, Family>(
  Object.entries({
    gemma3,
    gemma3_text: gemma3Text,
    gpt2,
    idefics3: smolVlm,
    internvl: internVl,
    llama,
    llava_next: llavaNext,
    mistral,
    qwen2,
    qwen3,
    qwen3_5: qwen35,
    qwen3_5_text: qwen35Text,
    qwen3_vl: qwen3Vl,
    smolvlm: smolVlm,
  }),
);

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
