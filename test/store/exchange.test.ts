import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readFloats } from "../../src/formats/binary.js";
import { openNpy } from "../../src/formats/npy.js";
import { exportStore, importStore, openStore, readLayer } from "../../src/index.js";
import { editJson, readLines, scratch, writeLines } from "../support/files.js";
import { extracted, imported, writeNpy } from "../support/stores.js";

test("export writes [rows, layers, hidden], and import loses none of it", async () => {
  const store = await extracted({ layers: "1,3", name: "tuned" });
  const [first, copy, second] = [scratch(), join(scratch(), "store"), scratch()];
  await exportStore({ store: store.path, out: first });

  const { shape, offset } = openNpy(join(first, "states.npy"));
  expect(shape).toEqual([store.rows.length, 2, 32]);
  const rowFiveLayerThree = readFloats(
    join(first, "states.npy"),
    "float32",
    [offset + (5 * 2 + 1) * 32 * 4],
    32,
  );
  expect(rowFiveLayerThree).toEqual(readLayer(store, 3).data.slice(5 * 32, 6 * 32));
  expect(Object.keys(readLines(join(first, "rows.jsonl"))[0])).toEqual([
    "trace",
    "group",
    "site",
    "step",
    "token",
    "token_id",
    "token_start",
    "token_end",
    "text",
    "category",
    "label",
    "topic",
  ]);

  await importStore({ states: join(first, "states.npy"), rows: join(first, "rows.jsonl"), out: copy });
  await exportStore({ store: copy, out: second });
  for (const file of ["states.npy", "rows.jsonl", "tokens.jsonl", "texts.jsonl"]) {
    expect(readFileSync(join(second, file)).equals(readFileSync(join(first, file))), file).toBe(true);
  }
  const [before, after] = [first, second].map((folder) =>
    JSON.parse(readFileSync(join(folder, "meta.json"), "utf8")),
  );
  expect(after).toMatchObject({ ...before, name: "tuned" });
});

test("a row needs only its trace, and layers may come in any order", async () => {
  const rows = join(scratch(), "rows.csv");
  writeFileSync(rows, "\uFEFFtrace;kind\r\n1.1;a\r\n1.10;b\r\n");
  const out = join(scratch(), "store");
  const states = writeNpy([
    [
      [1, 2],
      [3, 4],
    ],
    [
      [5, 6],
      [7, 8],
    ],
  ]);
  await importStore({ states, rows, out, layers: "20,10" });
  const store = await openStore(out);
  expect(store.rows).toEqual([
    { trace: "1.1", group: "1.1", kind: "a" },
    { trace: "1.10", group: "1.10", kind: "b" },
  ]);
  expect([...readLayer(store, 10).data]).toEqual([3, 4, 7, 8]);
});

test.each([
  [/has 1 row, but .* has 2/, [[[1]], [[2]]], [{ trace: "a" }]],
  [/line 2.*trace/, [[[1]], [[2]]], [{ trace: "a" }, { id: "b" }]],
  [/loses digits/, [[[1]]], [{ trace: 2 ** 60 }]],
  [/steps count from 1/, [[[1]]], [{ trace: "a", site: "step", step: 0 }]],
  [/holds Infinity in row 1/, [[[1]], [[Infinity]]], [{ trace: "a" }, { trace: "b" }]],
])("import refuses with %s and writes nothing", async (message, states, rows) => {
  const out = join(scratch(), "store");
  await expect(importStore({ states: writeNpy(states), rows: writeLines(rows), out })).rejects.toThrow(
    message,
  );
  expect(existsSync(out)).toBe(false);
});

test("export does not overwrite a file that it did not write", async () => {
  const out = scratch();
  writeFileSync(join(out, "meta.json"), "mine");
  await expect(exportStore({ store: await imported([[[1]]], [{ trace: "a" }]), out })).rejects.toThrow(
    /not written by Stepscope/,
  );
  expect(readFileSync(join(out, "meta.json"), "utf8")).toBe("mine");
});

test("a store from a later version asks for an upgrade", async () => {
  const store = await imported([[[1]]], [{ trace: "a" }]);
  editJson(join(store, "manifest.json"), { format: 2 });
  await expect(openStore(store)).rejects.toThrow(/format 2, from a later Stepscope/);
});

test("a table typed with capitals and spaces, beside the user's own meta.json, reads as a clean one", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "rows.csv"), "Trace, Group, Site, Step\na, p, step, 1\nb, p, step, 2\n");
  writeFileSync(join(folder, "meta.json"), '{"layers": 4}');
  const states = writeNpy([[[1]], [[2]]], join(folder, "states.npy"));
  await importStore({ states, rows: join(folder, "rows.csv"), out: join(folder, "store") });
  expect((await openStore(join(folder, "store"))).rows).toEqual([
    { trace: "a", group: "p", site: "step", step: 1 },
    { trace: "b", group: "p", site: "step", step: 2 },
  ]);
});

test("a site in other letter case is ours, and one of the user's own stays as it is", async () => {
  const sites = ["Step", "STEP CODE", "Last word"];
  const out = await imported(
    sites.map(() => [[1]]),
    sites.map((site, trace) => ({ trace, site })),
  );
  expect((await openStore(out)).rows.map(({ site }) => site)).toEqual(["step", "step_code", "Last word"]);
});
