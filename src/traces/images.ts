import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { cacheFolder } from "../cache.js";
import { InputError } from "../errors.js";
import { writeUnlessThere } from "../formats/writing.js";
import { LARGEST } from "../largest.js";
import { isList, isObject, quote } from "./row.js";
import { structureIn } from "./structure.js";

export interface Image {
  path: string;
  /** The same for the same picture, wherever its file lies. */
  identity: string;
}

const EMBEDDED = /^data:[\w/+.-]*;base64,/;

/** Paths or data URLs, from one image or a list of them, each a string, `{bytes, path}` or `{url}`. */
export function imageSources(field: unknown, path: string, where: string): string[] {
  const value = typeof field === "string" ? (structureIn(field) ?? field) : field;
  const images = (isList(value) ? value : [value]).filter((image) => image !== null && image !== "");
  return images.map((image) => {
    const source = isObject(image) ? (image.bytes ?? image.path ?? image.url) : image;
    if (typeof source !== "string" || /^https?:\/\//i.test(source)) {
      throw new InputError(
        `${where}: "${path}" has ${quote(image)}, which is not an image file. ` +
          `Give the path of a local file, or go without images with --field images=`,
      );
    }
    return source.trim();
  });
}

/** Finds the images of one file of records, reading each once. */
export function imageFinder(): (source: string, root: string) => Promise<Image> {
  const found = new Map<string, Image>();
  return async (source, root) => {
    if (EMBEDDED.test(source)) {
      return unpack(source);
    }
    const key = `${root}\n${source}`;
    const image = found.get(key) ?? (await locate(source, root));
    found.set(key, image);
    return image;
  };
}

/** A value with a digest in place of each embedded file, which would otherwise be copied into every row. */
export function withoutEmbedded(value: unknown): unknown {
  if (typeof value === "string") {
    return EMBEDDED.test(value) ? `sha256:${digest(bytesOf(value))}` : value;
  }
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, withoutEmbedded(each)]));
  }
  return isList(value) ? value.map(withoutEmbedded) : value;
}

async function locate(source: string, root: string): Promise<Image> {
  const portable = source.replaceAll("\\", "/");
  const path = pathOfUrl(source) ?? resolve(root, portable);
  // A missing image is no fault yet: a text-only model never opens it.
  const stats = await stat(path).catch(() => undefined);
  const isReadable = stats?.isFile() && stats.size <= LARGEST.imageFile;
  return { path, identity: isReadable ? await readFile(path).then(digest, () => portable) : portable };
}

function pathOfUrl(source: string): string | undefined {
  if (!source.startsWith("file:///")) return undefined;
  try {
    return fileURLToPath(source);
  } catch {
    // Often only a prefix on a plain path, which may hold a %.
    return source.slice("file://".length);
  }
}

async function unpack(source: string): Promise<Image> {
  const bytes = bytesOf(source);
  const identity = digest(bytes);
  const path = join(cacheFolder(), "images", identity);
  if (!existsSync(path)) await writeUnlessThere(path, bytes);
  return { path, identity };
}

function bytesOf(dataUrl: string): Buffer {
  return Buffer.from(dataUrl.replace(EMBEDDED, ""), "base64");
}

function digest(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}
