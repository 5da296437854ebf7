import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { InputError } from "../../src/errors.js";
import { openSafetensors } from "../../src/formats/safetensors.js";
import { analyze, exportStore, extract, type ExtractOptions, openStore, readLayer } from "../../src/index.js";
import { packagePath } from "../../src/package.js";
import { silent } from "../../src/progress.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { copyCheckpoint, fixture, readLines, scratch, writeLines } from "../support/files.js";
import { extracted } from "../support/stores.js";

function overwrite(model: string, tensor: string, bytes: number[]) {
  const path = join(model, "model.safetensors");
  const file = readFileSync(path);
  file.set(bytes, openSafetensors(path).tensors.get(tensor)!.offset);
  writeFileSync(path, file);
}

test("a killed run resumes, and gives what an uninterrupted one does", async () => {
  const data = writeLines(sampleRecords({ count: 160 }));
  const out = join(scratch(), "store");
  const args = [
    "extract",
    "--model",
    fixture("checkpoints/llama"),
    "--data",
    data,
    "--out",
    out,
    "--device",
    "cpu",
  ];
  const child = spawn(process.execPath, [packagePath("dist/cli.js"), ...args], { stdio: "ignore" });
  await vi.waitUntil(() => existsSync(join(out, "shards/00001.safetensors")), {
    timeout: 60_000,
    interval: 2,
  });
  child.kill("SIGKILL");
  await once(child, "exit");
  await expect(openStore(out)).rejects.toThrow(/is unfinished/);

  const [resumed, whole] = [await extracted({ data, out }), await extracted({ data })];
  expect(resumed.computedTokens).toBeLessThan(whole.computedTokens);
  expect(resumed.rows).toEqual(whole.rows);
  expect(
    Buffer.from(readLayer(resumed, 3).data.buffer).equals(Buffer.from(readLayer(whole, 3).data.buffer)),
  ).toBe(true);
});

test("a new label costs no extraction", async () => {
  const { path: out } = await extracted();
  const data = writeLines(readLines(fixture("traces.jsonl")).map((record) => ({ ...record, hard: true })));
  const again = await extracted({ data, out });
  expect(again.computedTokens).toBe(0);
  expect(again.rows.every(({ hard }) => hard === true)).toBe(true);
});

test.each<[string, Partial<ExtractOptions>]>([
  ["layers", { layers: "0-2" }],
  ["sites", { anchor: "before" }],
  ["final norm", { finalNorm: false }],
  ["tokens", { template: fixture("checkpoints/mistral") }],
])("a rerun with other %s is refused and changes nothing", async (part, options) => {
  const before = await extracted();
  await expect(extracted({ ...options, out: before.path })).rejects.toThrow(`made with other ${part}`);
  expect({ ...(await openStore(before.path)), computedTokens: before.computedTokens }).toEqual(before);
});

test("weights overwritten in place, or an edited config, are noticed", async () => {
  const model = copyCheckpoint("llama");
  const { path: out } = await extracted({ model });
  await expect(extracted({ model: copyCheckpoint("llama", { rms_norm_eps: 1e-5 }), out })).rejects.toThrow(
    "other config",
  );
  overwrite(model, "model.layers.1.mlp.up_proj.weight", [1, 2]);
  await expect(extracted({ model, out })).rejects.toThrow("other weights");
});

test("weights that are saved over during a run stop it, and no shard mixes the two", async () => {
  const model = copyCheckpoint("llama");
  const out = join(scratch(), "store");
  const task = () => () => overwrite(model, "model.layers.1.mlp.up_proj.weight", [1, 2]);
  const data = writeLines(sampleRecords({ count: 1 }));
  await expect(extract({ model, data, out, device: "cpu" }, { ...silent, task })).rejects.toThrow(
    /model.safetensors was changed or removed during this run/,
  );
  expect(existsSync(join(out, "shards"))).toBe(false);
});

test("a store whose table was cut at the end of a line is refused, and a rerun mends it for nothing", async () => {
  const { path: out, rows } = await extracted();
  for (const table of ["rows.jsonl", "traces.jsonl"]) {
    writeLines(readLines(join(out, table)).slice(0, -1), join(out, table));
    await expect(openStore(out)).rejects.toThrow(`is damaged (${table}`);
    expect(await extracted({ out })).toMatchObject({ computedTokens: 0, rows });
  }
});

test("non-finite states stop the run, and are not stored", async () => {
  const model = copyCheckpoint("llama");
  overwrite(model, "model.layers.1.mlp.down_proj.weight", [0xc0, 0x7f]);
  const out = join(scratch(), "store");
  await expect(extracted({ model, out })).rejects.toThrow(/Trace angles has non-finite states at layer 2/);
  expect(existsSync(join(out, "shards"))).toBe(false);
});

test("a folder with other files in it is left alone", async () => {
  const out = join(scratch(), "notes");
  mkdirSync(out);
  writeFileSync(join(out, "rows.jsonl"), "mine");
  await expect(extracted({ out })).rejects.toThrow(/not a store and not empty/);
  expect(readdirSync(out)).toEqual(["rows.jsonl"]);
});

test("a cut-off or foreign shard is refused, and a rerun replaces it once deleted", async () => {
  const { path: out } = await extracted();
  const shard = join(out, "shards/00000.safetensors");
  const bytes = readFileSync(shard);
  truncateSync(shard, bytes.length - 4);
  await expect(openStore(out)).rejects.toThrow(/00000.safetensors is damaged/);
  copyFileSync(join((await extracted({ finalNorm: false })).path, "shards/00000.safetensors"), shard);
  await expect(openStore(out)).rejects.toThrow(/comes from another store/);
  rmSync(shard);
  await extracted({ out });
  expect(readFileSync(shard).equals(bytes)).toBe(true);
});

test("a shard of the right size whose states are not the ones written is neither analysed nor exported", async () => {
  const { path: store } = await extracted();
  const shard = join(store, "shards/00000.safetensors");
  const bytes = readFileSync(shard);
  const { offset } = openSafetensors(shard).tensors.get("layer_1")!;
  writeFileSync(shard, bytes.fill(0, offset, offset + 64));
  const advance = vi.fn();
  const [analysed, exported] = [scratch(), scratch()];
  for (const use of [
    () =>
      analyze(
        { stores: [store], out: analysed, only: ["geometry"], workers: 1 },
        { ...silent, task: () => advance },
      ),
    () => exportStore({ store, out: exported }),
  ]) {
    const error = await use().catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/00000.safetensors is damaged: layer 1 fails its checksum/);
  }
  expect([readdirSync(analysed), readdirSync(exported)]).toEqual([[], []]);
  // Layers 2 and 3 are not begun.
  expect(advance).toHaveBeenCalledOnce();
});
