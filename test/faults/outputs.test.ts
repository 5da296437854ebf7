import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { alone } from "../../src/formats/alone.js";
import { checkOutputs, writeOutputs } from "../../src/formats/writing.js";
import {
  analyze,
  evaluate,
  execute,
  exportStore,
  generate,
  importStore,
  InputError,
  openStore,
  samples,
} from "../../src/index.js";
import { fixture, readLines, scratch, writeLines } from "../support/files.js";
import { reply, serve } from "../support/server.js";
import { extracted, imported, writeNpy } from "../support/stores.js";
import { contentsOf } from "./folders.js";

const GRADED = [{ question: "1 + 1?", response: "\\boxed{2}\n```python\n2\n```", answer: "2" }];
const STATES = Array.from({ length: 6 }, (_, row) => [[row, row % 2, 1]]);
const ROWS = STATES.map((_, trace) => ({ trace, site: "step", step: 1 }));

const COMMANDS = {
  analyze: async (out: string) =>
    analyze({ stores: [await imported(STATES, ROWS)], out, only: ["geometry"], workers: 1 }),
  evaluate: (out: string) => evaluate({ data: writeLines(GRADED), out }),
  execute: (out: string) => execute({ data: writeLines(GRADED), out }),
  export: async (out: string) => exportStore({ store: await imported(STATES, ROWS), out }),
  extract: (out: string) => extracted({ out }),
  import: (out: string) => importStore({ states: writeNpy(STATES), rows: writeLines(ROWS), out }),
  generate: (out: string) =>
    generate({
      model: fixture("checkpoints/llama"),
      data: fixture("traces.jsonl"),
      out: join(out, "a.jsonl"),
    }),
  samples: (out: string) => samples({ out: join(out, "a.jsonl") }),
};

function plant(folder: string, name: string, text = '{"mine": true}\n') {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

test.each<[keyof typeof COMMANDS, string]>([
  ["analyze", "report.html"],
  ["analyze", "geometry.csv"],
  ["evaluate", "scores.jsonl"],
  ["evaluate", "summary.json"],
  ["execute", "results.jsonl"],
  ["execute", "images/a.png"],
  ["export", "rows.jsonl"],
  ["export", "manifest.json"],
  ["extract", "manifest.json"],
  ["import", "rows.jsonl"],
  ["import", "manifest.json"],
  ["generate", "a.jsonl"],
  ["generate", "a.jsonl.journal"],
  ["samples", "a.jsonl"],
])("%s refuses to replace the user's %s, and writes nothing", async (command, name) => {
  const out = scratch();
  plant(out, name);
  const before = contentsOf(out);
  await expect(COMMANDS[command](out)).rejects.toThrow(InputError);
  expect(contentsOf(out)).toEqual(before);
});

test("an output that is the input is refused", async () => {
  const out = scratch();
  const data = writeLines(GRADED, join(out, "scores.jsonl"));
  const states = writeNpy(STATES, join(out, "states.npy"));
  const rows = writeLines(ROWS, join(out, "rows.jsonl"));
  const store = await imported(STATES, ROWS);
  const before = [contentsOf(out), contentsOf(store)];
  const model = fixture("checkpoints/llama");
  await expect(evaluate({ data, out })).rejects.toThrow(/not written by Stepscope/);
  await expect(generate({ model, data, out: data })).rejects.toThrow(/not written by generate/);
  await expect(importStore({ states, rows, out })).rejects.toThrow(/not a store and not empty/);
  await expect(exportStore({ store, out: store })).rejects.toThrow(/is a store/);
  expect([contentsOf(out), contentsOf(store)]).toEqual(before);
});

test("a report goes beside the user's own figures, and spares a retouched figure and another command's report", async () => {
  const out = scratch();
  plant(out, "figures/photo.png");
  plant(out, "figures/photo.vl.json");
  await COMMANDS.analyze(out);
  expect(readFileSync(join(out, "figures/photo.png"), "utf8")).toContain("mine");
  await expect(COMMANDS.evaluate(out)).rejects.toThrow(/report.html was written by analyze, not by evaluate/);

  const figure = readdirSync(join(out, "figures")).find((name) => name.endsWith(".svg"))!;
  appendFileSync(join(out, "figures", figure), "<!-- retouched -->");
  rmSync(join(out, "figures", figure.replace(".svg", ".vl.json")));
  rmSync(join(out, "geometry.csv"));
  const before = contentsOf(out);
  await expect(COMMANDS.analyze(out)).rejects.toThrow(`${figure} has been changed since Stepscope wrote it`);
  expect(contentsOf(out)).toEqual(before);
});

test("the user's file under a figure's name is refused too, though only once that name is known", async () => {
  const [out, name] = [scratch(), "figures/figure4-rank.vl.json"];
  plant(out, name);
  await expect(COMMANDS.analyze(out)).rejects.toThrow(`${name} was not written by Stepscope`);
  expect(readFileSync(join(out, name), "utf8")).toContain("mine");
});

test("a name is not Stepscope's for having been wanted or written once", async () => {
  const out = scratch();
  await checkOutputs(out, ["a"]);
  await writeOutputs(out, { b: "1" });
  await writeOutputs(out, { b: "2" });
  for (const name of ["a", "b"]) {
    rmSync(join(out, name), { force: true });
    plant(out, name);
    await expect(writeOutputs(out, { [name]: "3" })).rejects.toThrow(InputError);
  }
});

test("a store from someone else cannot have export read or write outside it", async () => {
  const [store, out] = [await imported(STATES, ROWS), join(scratch(), "out")];
  plant(store, "../private.png");
  mkdirSync(join(store, "images"));
  symlinkSync(join(store, "../private.png"), join(store, "images/link.png"));
  const files = ["../private.png", "images/link.png", "images/absent.png"];
  writeLines(
    [{ trace: "0", images: files.map((file) => ({ step: null, file })) }],
    join(store, "traces.jsonl"),
  );
  await exportStore({ store, out });
  expect(readdirSync(dirname(out))).toEqual(["out"]);
  expect(existsSync(join(out, "images"))).toBe(false);
});

test("a second generate on one output is refused, and the first keeps all its answers", async () => {
  const { promise: released, resolve: release } = gate();
  const server = await serve((response) => released.then(() => reply(response, "Two.")));
  const options = { ...server.options, data: writeLines(GRADED), out: join(scratch(), "a.jsonl") };
  const first = generate(options);
  await vi.waitUntil(() => server.requests.length > 0);
  await expect(generate({ ...options, temperature: 1 })).rejects.toThrow(
    /Another run of generate for a.jsonl/,
  );
  release();
  expect(readLines((await first).path)).toMatchObject([{ response: "Two." }]);
  expect(server.requests).toHaveLength(1);
  expect(readdirSync(dirname(options.out))).toEqual(["a.jsonl"]);
});

test.each([
  [undefined, "1/2"],
  ["1/2", undefined],
  ["1/2", "2/3"],
  ["1/2", "1/2"],
])("while generate runs with --shard %s, one with --shard %s is refused", async (shard, other) => {
  const { promise: released, resolve: release } = gate();
  const server = await serve((response) => released.then(() => reply(response, "Two.")));
  const options = { ...server.options, data: writeLines(GRADED), out: join(scratch(), "a.jsonl") };
  const first = generate({ ...options, shard });
  await vi.waitUntil(() => server.requests.length > 0);
  await expect(generate({ ...options, model: "other", shard: other })).rejects.toThrow(/Another run/);
  release();
  expect(readLines((await first).path)).toMatchObject([{ model: "m", response: "Two." }]);
});

test.each(["analyze", "evaluate", "execute", "export"] as const)(
  "a second %s on one output is refused",
  async (command) => {
    const out = scratch();
    await alone(out, command, () =>
      expect(COMMANDS[command](out)).rejects.toThrow(`Another run of ${command}`),
    );
    expect(readdirSync(out)).toEqual([]);
  },
);

test("of two stores that are begun at once in one folder, one is refused and the other is whole", async () => {
  const out = join(scratch(), "store");
  const begin = (scale: number) =>
    importStore({
      states: writeNpy(STATES.map(([row]) => [row.map((x) => scale * x)])),
      rows: writeLines(ROWS),
      out,
    });
  const results = await Promise.allSettled([begin(1), begin(2)]);
  expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const [winner] = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  expect((await openStore(out)).manifest.fingerprint).toEqual(winner.manifest.fingerprint);
});

function gate() {
  let resolve = () => {};
  const promise = new Promise<void>((done) => (resolve = done));
  return { promise, resolve };
}
