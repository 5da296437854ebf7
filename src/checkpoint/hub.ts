import { createHash } from "node:crypto";
import { createReadStream, existsSync, lstatSync } from "node:fs";
import { mkdir, readdir, rm, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { ListFileEntry } from "@huggingface/hub";
import { InputError, messageOf } from "../errors.js";
import { writeUnlessThere, writeWhole } from "../formats/writing.js";
import type { Progress } from "../progress.js";
import { readText } from "../text.js";
import { hubSettings } from "./hub-settings.js";
import type { Source } from "./source.js";

/** Fetched together and first, so that a cached snapshot never has a tokenizer without its template. */
const SMALL_FILES = [
  "config.json",
  "generation_config.json",
  "adapter_config.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
  "chat_template.jinja",
  "chat_template.json",
  "preprocessor_config.json",
  "processor_config.json",
];

const COMMIT = /^[0-9a-f]{40}$/;

/**
 * A repository on the Hugging Face hub, kept in the cache that the Python libraries use. The hub client's own
 * `downloadFileToCacheDir` is not used: it prints to stdout, gives neither progress nor a checksum, and needs
 * requests that mirrors do not answer.
 */
export async function openHubSource(id: string, revision: string, progress: Progress): Promise<Source> {
  const hub = await import("@huggingface/hub");
  const { cache, offline, hubUrl, accessToken } = await hubSettings();
  const folder = join(cache, hub.getRepoFolderName({ name: id, type: "model" }));
  const ref = join(folder, "refs", revision);

  async function cached(why: string): Promise<Source> {
    const commit = existsSync(ref) ? (await readText(ref)).trim() : revision;
    const snapshot = join(folder, "snapshots", commit);
    if (!existsSync(snapshot))
      throw new InputError(`${id} is not a folder, nor in the cache at ${cache}, and ${why}`);
    const files = await readdir(snapshot);
    return { name: id, revision: commit, files, fetch: (name) => Promise.resolve(join(snapshot, name)) };
  }

  if (offline) return cached("offline mode is on. Unset HF_HUB_OFFLINE to download it.");

  let commit: string;
  const entries = new Map<string, ListFileEntry>();
  try {
    commit = (await hub.modelInfo({ name: id, hubUrl, accessToken, revision, additionalFields: ["sha"] }))
      .sha;
    if (!COMMIT.test(commit)) throw new Error("it sent no commit hash");
    for await (const entry of hub.listFiles({ repo: id, hubUrl, accessToken, revision: commit }))
      if (isPlainName(entry.path)) entries.set(entry.path, entry);
  } catch (error) {
    const source = await cached(explain(error));
    progress.note(`The hub did not serve ${id}; using the cached copy.`);
    return source;
  }

  async function download({ path, size, lfs }: ListFileEntry, checksum: string, blob: string): Promise<void> {
    const advance = size > 1e7 ? progress.task(`Downloading ${id} ${path}`, size, "bytes") : undefined;
    // The hub names large files by SHA-256 and small ones as Git does.
    const hash = lfs ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`);
    async function* chunks(): AsyncIterable<Uint8Array> {
      try {
        const response = await fetch(`${hubUrl}/${id}/resolve/${commit}/${encodeURIComponent(path)}`, {
          headers: accessToken === undefined ? {} : { Authorization: `Bearer ${accessToken}` },
        });
        if (!response.ok)
          throw Object.assign(new Error(`status ${response.status}`), { statusCode: response.status });
        for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
          hash.update(chunk);
          advance?.(chunk.length);
          yield chunk;
        }
        if (hash.digest("hex") !== checksum) throw new Error("the file arrived damaged");
      } catch (error) {
        throw new InputError(`${path} of ${id} could not be downloaded: ${explain(error)}`);
      }
    }
    // A faster run may be reading its own copy by now.
    await writeUnlessThere(blob, chunks());
  }

  async function fetchFile(name: string): Promise<string> {
    const pointer = join(folder, "snapshots", commit, name);
    if (existsSync(pointer)) return pointer;
    const entry = entries.get(name);
    const checksum = entry?.lfs?.oid ?? entry?.oid ?? "";
    if (!entry || !/^[0-9a-f]+$/.test(checksum))
      throw new InputError(`The hub gives no checksum for ${name} of ${id}.`);
    const blob = join(folder, "blobs", checksum);
    if (!existsSync(blob)) await download(entry, checksum, blob);
    await link(blob, pointer);
    return pointer;
  }

  await Promise.all(SMALL_FILES.filter((name) => entries.has(name)).map(fetchFile));
  const current = existsSync(ref) && (await readText(ref)) === commit;
  if (revision !== commit && !current) await writeWhole(ref, commit);
  return { name: id, revision: commit, files: [...entries.keys()], fetch: fetchFile };
}

/** The listing comes from outside, and its names become paths in the cache. */
function isPlainName(name: string): boolean {
  return !/[/\\:]|^\.*$/.test(name);
}

async function link(blob: string, pointer: string): Promise<void> {
  await mkdir(dirname(pointer), { recursive: true });
  // Only a link that leads nowhere: another run may be reading through one that does.
  if (lstatSync(pointer, { throwIfNoEntry: false }) && !existsSync(pointer))
    await rm(pointer, { force: true });
  try {
    await symlink(relative(dirname(pointer), blob), pointer);
  } catch {
    // Windows allows links only in developer mode; or another run has just made this one.
    if (!existsSync(pointer)) await writeUnlessThere(pointer, createReadStream(blob));
  }
}

function explain(error: unknown): string {
  const status = error instanceof Error && "statusCode" in error ? Number(error.statusCode) : undefined;
  if (status === 401 || status === 403 || status === 404) {
    return (
      `the hub answered ${status}. Check the name; if the model is gated or private, ` +
      "get access on its page and set HF_TOKEN."
    );
  }
  return `the request to the hub failed (${messageOf(error)}). Check the connection and run the command again.`;
}
