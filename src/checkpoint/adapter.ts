import { InputError } from "../errors.js";
import type { AdapterConfig } from "./adapter-config.js";
import { requiredFile, type Source } from "./source.js";
import { canonicalName, type FloatTensor, floatTensor, openTensorFile } from "./tensors.js";

/** W + scale · up · down, and under DoRA each output's row is then given the length in `magnitude`. */
export interface Update {
  up: FloatTensor;
  down: FloatTensor;
  scale: number;
  magnitude?: FloatTensor;
}

/** A PEFT LoRA adapter's tensors, by the names of the base tensors that they change. */
export interface Adapter {
  name: string;
  file: string;
  updates: Map<string, Update>;
  /** From `modules_to_save`, trained biases and saved embeddings. */
  replacements: Map<string, FloatTensor>;
}

const FACTOR = /^(.+)\.lora_(?:([AB])\.weight|embedding_([AB])|(magnitude)_vector(?:\.weight)?)$/;

export async function openAdapter(source: Source, config: AdapterConfig): Promise<Adapter> {
  const advice = "Save the adapter with safe_serialization, as PEFT does by default.";
  const { file, tensors } = await openTensorFile(
    await requiredFile(source, "adapter_model.safetensors", advice),
  );
  const fail = (fault: string): InputError => new InputError(`The adapter ${source.name} ${fault}.`);
  if (tensors.size === 0) throw fail("has no tensors");

  const modules = new Map<string, Partial<Record<string, FloatTensor>>>();
  const replacements = new Map<string, FloatTensor>();
  for (const [key, stored] of tensors) {
    const name = key.replace(/^base_model\.model\./, "");
    const tensor = floatTensor(stored, name, source.name);
    const [, module, ...roles] = FACTOR.exec(name) ?? [];
    if (module) modules.set(module, { ...modules.get(module), [roles.join("")]: tensor });
    else replacements.set(canonicalName(name.replace(".base_layer.", ".")), tensor);
  }

  // A pattern that was written for other module names would leave the scale silently wrong.
  const idle = config.alpha_pattern.find(
    ({ pattern }) => ![...modules.keys()].some((module) => pattern.test(module)),
  );
  if (idle) throw fail(`has the alpha_pattern ${idle.key}, which matches none of its modules`);

  const updates = new Map<string, Update>();
  for (const [module, { A: down, B: up, magnitude }] of modules) {
    if (!down || !up) throw fail(`lacks lora_A or lora_B of ${module}`);
    if (config.use_dora !== (magnitude !== undefined)) {
      throw fail(
        `has use_dora ${config.use_dora}, but ${module} has ${magnitude ? "a" : "no"} lora_magnitude_vector`,
      );
    }
    const rank = config.rank_pattern.find(({ pattern }) => pattern.test(module))?.value ?? config.r;
    const alpha =
      config.alpha_pattern.find(({ pattern }) => pattern.test(module))?.value ?? config.lora_alpha;
    if (down.shape[0] !== rank || up.shape[1] !== rank) {
      throw fail(`gives ${module} the rank ${rank}, but its lora_A has shape [${down.shape.join(", ")}]`);
    }
    updates.set(`${canonicalName(module)}.weight`, {
      up,
      down,
      magnitude,
      scale: alpha / (config.use_rslora ? Math.sqrt(rank) : rank),
    });
  }
  return { name: source.name, file, updates, replacements };
}
