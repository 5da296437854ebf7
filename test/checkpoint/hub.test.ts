import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  lstatSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { openHubSource } from "../../src/checkpoint/hub.js";
import { readLayer } from "../../src/index.js";
import { silent } from "../../src/progress.js";
import { copyFixture, editJson, fixture, scratch } from "../support/files.js";
import { extracted } from "../support/stores.js";

const COMMIT = "0123456789abcdef0123456789abcdef01234567";
const FOLDER = fixture("checkpoints/llama3");

afterEach(() => vi.unstubAllEnvs());

/** A hub on loopback with one sharded checkpoint, and an empty cache. */
async function startHub(folder = FOLDER, names = readdirSync(folder)) {
  const hub = {
    home: scratch(),
    downloads: [] as string[],
    token: "",
    cutOff: "",
    held: undefined as Promise<unknown> | undefined,
    close: () => {},
  };
  const listing = names.map((path) => {
    const bytes = readFileSync(join(folder, path));
    const size = bytes.length;
    const oid = createHash("sha1").update(`blob ${size}\0`).update(bytes).digest("hex");
    const lfs = { oid: createHash("sha256").update(bytes).digest("hex"), size };
    return { type: "file", path, size, oid, ...(path.endsWith(".safetensors") && { lfs }) };
  });
  const server = createServer(({ url = "", headers }, response) => {
    const json = (value: unknown) =>
      response.setHeader("content-type", "application/json").end(JSON.stringify(value));
    if (url.startsWith("/api/models/lab/tiny/revision/")) return json({ id: "lab/tiny", sha: COMMIT });
    if (url.startsWith(`/api/models/lab/tiny/tree/${COMMIT}`)) return json(listing);
    if (!url.startsWith(`/lab/tiny/resolve/${COMMIT}/`)) return response.writeHead(404).end();
    if (hub.token && headers.authorization !== `Bearer ${hub.token}`) return response.writeHead(401).end();
    const name = decodeURIComponent(url.split("/").at(-1)!);
    hub.downloads.push(name);
    const bytes = readFileSync(join(folder, name));
    if (hub.held) return hub.held.then(() => response.end(bytes));
    if (!hub.cutOff || !name.includes("00003")) return response.end(bytes);
    if (hub.cutOff === "quietly") return response.end(bytes.subarray(0, 100));
    response.setHeader("content-length", bytes.length);
    return response.write(bytes.subarray(0, 100), () => response.destroy());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  hub.close = () => server.close().closeAllConnections();
  onTestFinished(hub.close);
  for (const name of [
    "HF_TOKEN",
    "HF_TOKEN_PATH",
    "HF_HUB_CACHE",
    "HUGGINGFACE_HUB_CACHE",
    "HF_HUB_OFFLINE",
    "TRANSFORMERS_OFFLINE",
  ]) {
    vi.stubEnv(name, undefined);
  }
  vi.stubEnv("HF_HOME", hub.home);
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  return hub;
}

test("a hub checkpoint lands in the standard cache, once, and gives what its folder does", async () => {
  const hub = await startHub();
  const [fromHub, fromFolder] = [await extracted({ model: "lab/tiny" }), await extracted({ model: FOLDER })];
  expect(readLayer(fromHub, 3).data).toEqual(readLayer(fromFolder, 3).data);
  expect(fromHub.manifest.fingerprint).toEqual(fromFolder.manifest.fingerprint);
  expect(fromHub.manifest.extraction?.revision).toBe(COMMIT);

  const repository = join(hub.home, "hub/models--lab--tiny");
  expect(readFileSync(join(repository, "refs/main"), "utf8")).toBe(COMMIT);
  expect(readlinkSync(join(repository, "snapshots", COMMIT, "config.json"))).toMatch(
    /^\.\.\/\.\.\/blobs\/[0-9a-f]{40}$/,
  );
  expect(hub.downloads).not.toContain("expected.safetensors");
  hub.downloads.length = 0;
  await extracted({ model: "lab/tiny" });
  expect(hub.downloads).toEqual([]);
});

test("the cache serves in offline mode, and when the hub is down", async () => {
  const hub = await startHub();
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(extracted({ model: "lab/tiny" })).rejects.toThrow(/offline mode is on/);
  expect(hub.downloads).toEqual([]);
  vi.stubEnv("HF_HUB_OFFLINE", "0");
  const { rows } = await extracted({ model: "lab/tiny" });
  hub.close();
  expect((await extracted({ model: "lab/tiny" })).rows).toEqual(rows);
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  expect((await extracted({ model: `lab/tiny@${COMMIT}` })).rows).toEqual(rows);
});

test.each(["variable", "file"])(
  "a gated model says what to do, and opens with a token in a %s",
  async (place) => {
    const hub = await startHub();
    hub.token = "hf_secret";
    await expect(extracted({ model: "lab/tiny" })).rejects.toThrow(/answered 401.*set HF_TOKEN/);
    mkdirSync(hub.home, { recursive: true });
    if (place === "file") writeFileSync(join(hub.home, "token"), "hf_secret\n");
    else vi.stubEnv("HF_TOKEN", "hf_secret");
    expect(JSON.stringify(await extracted({ model: "lab/tiny" }))).not.toContain("hf_secret");
  },
);

test.each([
  ["quietly", /00003.* arrived damaged/],
  ["with its connection", /00003.* could not be downloaded.* run the command again/],
])("a download that is cut off %s is not cached, and the shards before it are kept", async (how, message) => {
  const hub = await startHub();
  hub.cutOff = how;
  await expect(extracted({ model: "lab/tiny" })).rejects.toThrow(message);
  hub.cutOff = "";
  hub.downloads.length = 0;
  await extracted({ model: "lab/tiny" });
  expect(hub.downloads).toEqual(["model-00003-of-00004.safetensors", "model-00004-of-00004.safetensors"]);
});

test("of two runs that download one file, the slower leaves the other's in place", async () => {
  const hub = await startHub();
  const source = await openHubSource("lab/tiny", "main", silent);
  const name = "model-00001-of-00004.safetensors";
  let release = () => {};
  hub.held = new Promise<void>((done) => (release = done));
  const slower = source.fetch(name);
  await vi.waitUntil(() => hub.downloads.includes(name));
  hub.held = undefined;
  const path = await source.fetch(name);
  const identity = () => [statSync(path), lstatSync(path)].map(({ ino, mtimeMs }) => [ino, mtimeMs]);
  const before = identity();
  release();
  expect(await slower).toBe(path);
  expect(identity()).toEqual(before);
});

test("an unknown name is the user's error", async () => {
  await startHub();
  await expect(extracted({ model: "lab/absent" })).rejects.toThrow(
    /lab\/absent is not a folder.*answered 404/,
  );
  await expect(extracted({ model: "./no/such/folder" })).rejects.toThrow(
    /neither a folder nor a Hugging Face id/,
  );
});

test("a listing and an index cannot place a file outside the snapshot", async () => {
  const folder = copyFixture("checkpoints/llama3");
  const outside = "../outside.safetensors";
  writeFileSync(join(folder, outside), readFileSync(join(folder, "expected.safetensors")));
  editJson(join(folder, "model.safetensors.index.json"), { weight_map: { x: outside } });
  const hub = await startHub(folder, [...readdirSync(folder), outside]);
  await expect(extracted({ model: "lab/tiny" })).rejects.toThrow(`has no ${outside}`);
  expect(readdirSync(join(hub.home, "hub/models--lab--tiny/snapshots"))).toEqual([COMMIT]);
});

test("a downloaded adapter cannot name a folder of this machine as its base", async () => {
  const adapter = copyFixture("adapters/lora");
  const model = fixture("checkpoints/llama");
  editJson(join(adapter, "adapter_config.json"), { base_model_name_or_path: model });
  await startHub(adapter);
  await expect(extracted({ model: "lab/tiny" })).rejects.toThrow("Give --model BASE --adapter lab/tiny");
});
