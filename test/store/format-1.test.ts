import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bytesOf } from "../../src/formats/binary.js";
import { openNpy } from "../../src/formats/npy.js";
import { analyze, exportStore, openStore, readLayer } from "../../src/index.js";
import { filesOf } from "../faults/folders.js";
import { fixture, readLines, scratch } from "../support/files.js";

/** Synthetic traces, through the small random SmolVLM. It stands for the stores that users already have. */
const STORE = fixture("format-1");
const FILES = "a9ee5b1af3bd5d62f3f2dd786ae068f90ae8afb4c535b436d608cb69c064cb30";

/** Of the float32 states as [rows, layers, hidden], which Python's safetensors and NumPy read from the shards. */
const STATES = "528d424779142e40a4bf4604ac683c0d953f6f50b1d7cf66b8e89976f70d5e35";

const digest = (parts: Buffer[]) => createHash("sha256").update(Buffer.concat(parts)).digest("hex");

test("the store of format 1 is the one that was first committed", () => {
  const advice = "Never regenerate it. A new format gets a folder of its own, and this one must still open.";
  expect(digest([...filesOf(STORE).values()]), advice).toBe(FILES);
});

test("it opens with every state, row and trace", async () => {
  const store = await openStore(STORE);
  expect(store).toMatchObject({ name: "tiny", devices: ["cpu"] });
  expect(store.manifest).toMatchObject(JSON.parse(readFileSync(join(STORE, "manifest.json"), "utf8")));

  const [rows, traces] = ["rows", "traces"].map((table) => readLines(join(STORE, `${table}.jsonl`)));
  expect([rows.length, traces.length]).toEqual([119, 7]);
  expect(store.traces).toMatchObject(traces);
  const labelsOf = (row: { trace: string }) => traces.find(({ trace }) => trace === row.trace).labels;
  expect(store.rows).toMatchObject(rows.map((row) => ({ ...labelsOf(row), ...row })));

  const layers = [0, 2].map((layer) => readLayer(store, layer).data);
  const states = rows.flatMap((_, row) =>
    layers.map((data) => bytesOf(data.subarray(32 * row, 32 * row + 32))),
  );
  expect(digest(states)).toBe(STATES);
});

test("it is exported whole", async () => {
  const out = scratch();
  await exportStore({ store: STORE, out });
  const { shape, offset } = openNpy(join(out, "states.npy"));
  expect(shape).toEqual([119, 2, 32]);
  expect(digest([readFileSync(join(out, "states.npy")).subarray(offset)])).toBe(STATES);
  expect(readLines(join(out, "rows.jsonl"))).toMatchObject(readLines(join(STORE, "rows.jsonl")));
  const traces = readLines(join(STORE, "traces.jsonl"));
  expect(readLines(join(out, "tokens.jsonl"))).toEqual(traces.map(({ trace, ids }) => ({ trace, ids })));
  expect(traces).toMatchObject(readLines(join(out, "texts.jsonl")));
  expect(filesOf(join(out, "images"))).toEqual(filesOf(join(STORE, "images")));
});

test("it is analysed", async () => {
  const { geometry, report } = await analyze({
    stores: [STORE],
    out: scratch(),
    only: ["geometry"],
    workers: 1,
  });
  const first = geometry.filter(
    ({ site, step, metric }) => site === "step" && step === 1 && metric === "distance",
  );
  expect(first).toMatchObject([0, 2].map((layer) => ({ checkpoint: "tiny", layer, n: 7 })));
  expect(first[1].value).toBeGreaterThan(0);
  expect(readFileSync(report, "utf8")).toContain("no step marker or code block");
});
