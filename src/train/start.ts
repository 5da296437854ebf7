import { existsSync } from "node:fs";
import { copyFile, mkdir, realpath, rm, symlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { ADAPTER_CONFIG } from "../checkpoint/adapter-config.js";
import { type Checkpoint, openCheckpoint } from "../checkpoint/checkpoint.js";
import { readProcessorConfig } from "../checkpoint/processor-config.js";
import type { Source } from "../checkpoint/source.js";
import { weightFiles } from "../checkpoint/weights.js";
import { InputError } from "../errors.js";
import { readJson } from "../formats/schema.js";
import { jsonText, writeWhole } from "../formats/writing.js";
import { silent } from "../progress.js";
import { readText } from "../text.js";
import { withChanges } from "../vision/processor.js";

const TOKENIZER = [
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
  "added_tokens.json",
  "vocab.json",
  "merges.txt",
  "tokenizer.model",
];
const [IMAGES, PROCESSOR] = ["preprocessor_config.json", "processor_config.json"];
const OTHERS = ["generation_config.json", "video_preprocessor_config.json", PROCESSOR];
const TEMPLATE = "chat_template.jinja";

/** The files that every saved checkpoint takes from the start, so that it reads text and images as it was trained to. */
export const COMPANIONS = [...TOKENIZER, ...OTHERS, IMAGES, TEMPLATE, "chat_template.json"];

export interface StartOptions {
  processor?: Record<string, unknown>;
  /** Whether the trainer should load the weights in float32, whatever they are stored in. */
  float32: boolean;
  merge(base: string, adapter: string): Promise<void>;
}

/** Makes the folder that the trainer loads: the checkpoint as Stepscope reads it, with links for its weights. */
export async function writeStart(
  folder: string,
  checkpoint: Checkpoint,
  options: StartOptions,
): Promise<void> {
  const { source, adapter, sources, vocabulary, template, config } = checkpoint;
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const copy = async (name: string, from: Source[]): Promise<void> => {
    const path = await from.find(({ files }) => files.includes(name))?.fetch(name);
    if (path !== undefined) await copyFile(path, join(folder, name));
  };

  const configFile = await source.fetch("config.json");
  if (adapter) {
    await options.merge(
      resolve(dirname(configFile)),
      resolve(dirname(await adapter.source.fetch(ADAPTER_CONFIG))),
    );
  } else {
    await copy("model.safetensors.index.json", [source]);
    for (const file of await weightFiles(source))
      await symlink(await realpath(await source.fetch(file)), join(folder, file));
    const text = await readText(configFile);
    await writeWhole(join(folder, "config.json"), options.float32 ? inFloat32(text) : text);
  }
  for (const name of TOKENIZER) await copy(name, [vocabulary]);
  for (const name of OTHERS) await copy(name, sources);
  if (template.text !== undefined) await writeWhole(join(folder, TEMPLATE), template.text);
  if ("vision_config" in config) {
    const settings = withChanges(await readProcessorConfig(checkpoint), options.processor ?? {});
    await writeWhole(join(folder, IMAGES), jsonText(settings));
    const whole = join(folder, PROCESSOR);
    if (existsSync(whole))
      await writeWhole(
        whole,
        jsonText({ ...(await readJson(whole, z.looseObject({}))), image_processor: settings }),
      );
  }

  const written = (await openCheckpoint({ model: folder }, silent)).template;
  if (written.render("?") !== template.render("?")) {
    throw new InputError(
      `The template of ${template.origin ?? ""} uses special tokens that ${source.name} names differently, so the trained ` +
        "checkpoints could not carry it. Give --template a copy of its file with those tokens written out.",
    );
  }
}

/** Edited as text: JSON.stringify would write 1.0 as 1, which transformers refuses where it wants a float. */
function inFloat32(config: string): string {
  return config
    .replace(/(?<="(?:torch_)?dtype":\s*)(?:"\w+"|null)/g, '"float32"')
    .replace("{", '{ "dtype": "float32",');
}
