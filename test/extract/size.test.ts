import { execFile } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { extract, openStore, readLayer, samples } from "../../src/index.js";
import { usableMemory } from "../../src/memory.js";
import { packagePath } from "../../src/package.js";
import { silent } from "../../src/progress.js";
import { worstRowError } from "../../src/runner/proof.js";
import { deviceMemory } from "../../src/runner/room.js";
import { fixture, scratch } from "../support/files.js";
import { generated } from "../support/generating.js";
import { extracted } from "../support/stores.js";

afterEach(() => vi.unstubAllEnvs());

const model = fixture("checkpoints/qwen3");

async function manyTraces() {
  const out = join(scratch(), "traces.jsonl");
  await samples({ out, count: 24 });
  return out;
}

function filesOf(store: string) {
  const names = readdirSync(store, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.includes("."),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(store, name)).toString("base64")]));
}

test("shares that run at once write the very store that one run does", async () => {
  const [data, out] = [await manyTraces(), join(scratch(), "store")];
  const whole = await extracted({ model, data });
  expect(whole.manifest.shards.length).toBeGreaterThan(3);
  const share = (shard: string) =>
    promisify(execFile)(process.execPath, [
      packagePath("dist/cli.js"),
      ...["extract", "--model", model, "--data", data, "--out", out, "--device", "cpu", "--shard", shard],
    ]);
  await Promise.all(["1/3", "3/3"].map(share));
  await expect(openStore(out)).rejects.toThrow(/unfinished/);
  expect((await share("1/3")).stderr).toContain("This share is done");
  await share("2/3");
  expect(filesOf(out)).toEqual(filesOf(whole.path));
});

test.each(["0/3", "4/3", "3", "1/0", "1.5/3"])("the share %s is refused", async (shard) => {
  await expect(extracted({ shard })).rejects.toThrow(/counted from 1/);
});

test.each([[undefined], [[0]], [[0, 2]], [[1]]])(
  "weights that do not fit run a block at a time, for layers %j",
  async (layers) => {
    const data = await manyTraces();
    const whole = await extracted({ model, data, layers });
    const notes: string[] = [];
    // A job of 1 MB has batches of a shard or so.
    vi.stubEnv("SLURM_MEM_PER_NODE", "1");
    const { path } = await extract(
      { model, data, layers, out: join(scratch(), "store"), device: "cpu", memory: 1e-6 },
      { ...silent, note: (note) => notes.push(note) },
    );
    expect(notes.join().includes("a block at a time")).toBe(layers?.join() !== "0");
    const streamed = await openStore(path);
    for (const layer of whole.manifest.layers)
      expect(worstRowError(readLayer(streamed, layer).data, readLayer(whole, layer).data, 32)).toBeLessThan(
        1e-6,
      );
  },
);

test("generate refuses weights that cannot fit, before it loads them", async () => {
  vi.stubEnv("SLURM_MEM_PER_NODE", "0.01");
  await expect(generated()).rejects.toThrow(/to generate.*--endpoint/);
});

test("a job's memory is what Slurm granted, and a card's what nvidia-smi says is free", async () => {
  vi.stubEnv("SLURM_MEM_PER_CPU", "100");
  vi.stubEnv("SLURM_CPUS_ON_NODE", "4");
  expect(usableMemory()).toBe(400 * 2 ** 20);

  const folder = scratch();
  writeFileSync(join(folder, "nvidia-smi"), '#!/bin/sh\n[ "$1" = --id=2 ] && echo "Some Card, 1.0, 2048"\n');
  chmodSync(join(folder, "nvidia-smi"), 0o755);
  vi.stubEnv("PATH", folder);
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "2,3");
  expect([await deviceMemory("cuda"), await deviceMemory("cpu")]).toEqual([2 ** 31, 400 * 2 ** 20]);
});

test("on the CPU, fast gives exact's states", async () => {
  const [exact, fast] = [await extracted(), await extracted({ precision: "fast" })];
  expect(readLayer(fast, 2).data).toEqual(readLayer(exact, 2).data);
  expect(fast.devices).toEqual(["cpu"]);
});
