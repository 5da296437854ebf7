import { statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import { readYaml } from "../formats/schema.js";
import { packagePath } from "../package.js";
import type { Progress } from "../progress.js";
import { openHubSource } from "./hub.js";

/** A checkpoint's files, wherever they are kept. */
export interface Source {
  /** The hub id or the folder. */
  name: string;
  /** The commit, for a checkpoint from the hub. */
  revision?: string;
  files: string[];
  /** The local path of one of `files`, downloaded if need be. */
  fetch(file: string): Promise<string>;
}

/** `owner/name`, with an optional `@revision`. */
const HUB_ID = /^((?:\w[\w.-]*\/)?\w[\w.-]*)(?:@(\w[\w.-]*(?:\/\w[\w.-]*)*))?$/;

const TRAINER_STATE = /^(?:optimizer|scheduler|scaler|rng_state)/;

const namesSchema = z.record(z.string(), z.object({ model: z.string() }));

/** `model` is a folder, a name from `models/checkpoints.yaml`, or a hub id, tried in that order. */
export async function openSource(model: string, progress: Progress): Promise<Source> {
  const stats = statSync(model, { throwIfNoEntry: false });
  if (stats?.isDirectory()) {
    return { name: model, files: await readdir(model), fetch: (file) => Promise.resolve(join(model, file)) };
  }
  if (stats) {
    refuseOtherFormats(dirname(model), [basename(model)]);
    throw new InputError(`${model} is a file. Name the checkpoint's folder, which holds config.json.`);
  }
  return openPublished(model, progress);
}

/** Like `openSource`, but never a folder. */
export async function openPublished(model: string, progress: Progress): Promise<Source> {
  const names = new Map(Object.entries(await readYaml(packagePath("models/checkpoints.yaml"), namesSchema)));
  const match = HUB_ID.exec(names.get(model)?.model ?? model);
  if (!match)
    throw new InputError(`${model} is neither a folder nor a Hugging Face id such as "owner/name".`);
  return openHubSource(match[1], match.at(2) ?? "main", progress);
}

/** The local path of a file that a checkpoint may lack. */
export async function optionalFile(source: Source, file: string): Promise<string | undefined> {
  return source.files.includes(file) ? source.fetch(file) : undefined;
}

export async function requiredFile(source: Source, file: string, advice: string): Promise<string> {
  const path = await optionalFile(source, file);
  if (path === undefined) throw new InputError(`${source.name} has no ${file}. ${advice}`);
  return path;
}

/** Names the format of a checkpoint that has weights, but none in safetensors. */
export function refuseOtherFormats(name: string, files: readonly string[]): void {
  if (files.some((file) => /\.safetensors(?:\.index\.json)?$/.test(file))) return;
  const gguf = files.find((file) => /\.gguf$/i.test(file));
  const pickle = files.find(
    (file) => /^pytorch_model.*\.bin$|\.pth?$/.test(file) && !TRAINER_STATE.test(file),
  );
  if (pickle !== undefined)
    throw new InputError(
      `${name} has no safetensors weights, and ${pickle} cannot be read: load it in transformers and call save_pretrained.`,
    );
  if (gguf !== undefined)
    throw new InputError(
      `${name} has only GGUF weights (${gguf}), which cannot be read. Use the checkpoint that they were converted from.`,
    );
}
