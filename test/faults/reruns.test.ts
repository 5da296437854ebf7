import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { replaceOutputs, writeOutputs } from "../../src/formats/writing.js";
import { analyze, evaluate, exportStore, generate, importStore, openStore } from "../../src/index.js";
import { silent } from "../../src/progress.js";
import { readTraces } from "../../src/traces/records.js";
import { editJson, fixture, readLines, scratch, writeLines } from "../support/files.js";
import { reply, serve } from "../support/server.js";
import { extracted, imported, writeNpy } from "../support/stores.js";
import { contentsOf } from "./folders.js";

const PROBLEMS = [1, 2].map((n) => ({ question: `${n} + 0?`, answer: String(n) }));
const STATES = Array.from({ length: 6 }, (_, row) => [[row, row % 2, 1]]);
const ROWS = STATES.map((_, trace) => ({ trace, site: "step", step: 1 }));

const changed = (records: object[], changes: object) => records.map((record) => ({ ...record, ...changes }));
const edit = (path: string, changes: object) => writeLines(changed(readLines(path), changes), path);

describe("generate", () => {
  async function generated(meanwhile = () => {}) {
    const server = await serve((response) => (meanwhile(), reply(response, "Two.")));
    const options = { ...server.options, data: writeLines(PROBLEMS), out: join(scratch(), "a.jsonl") };
    await generate(options);
    return options;
  }

  test.each([{ rating: 5 }, { answer: "7" }, { answer: undefined }])("refuses to undo %o", async (change) => {
    const options = await generated();
    const before = readFileSync(edit(options.out, change), "utf8");
    for (const shard of [undefined, "1/2"])
      await expect(generate({ ...options, shard })).rejects.toThrow(/has been changed .*first at "1"/);
    expect(readFileSync(options.out, "utf8")).toBe(before);

    const out = join(scratch(), "b.jsonl");
    expect(await generate({ ...options, out, reuse: [options.out] })).toMatchObject({ newCalls: 0 });
    await generate({ ...options, data: writeLines(changed(PROBLEMS, change)) });
    expect(readLines(options.out)).toHaveLength(2);
  });

  test("refuses to undo an edit that is made while it runs", async () => {
    let meanwhile = () => {};
    const options = await generated(() => meanwhile());
    meanwhile = () => edit(options.out, { rating: 5 });
    const data = writeLines([...PROBLEMS, { question: "More?" }]);
    await expect(generate({ ...options, data })).rejects.toThrow(/has been changed/);
    expect(readLines(options.out)).toMatchObject([{ rating: 5 }, { rating: 5 }]);
  });

  test("keeps an edited response, and takes new labels, in a file that was moved and saved with CRLF", async () => {
    const options = await generated();
    const out = join(scratch(), "moved.jsonl");
    writeFileSync(
      out,
      readFileSync(edit(options.out, { response: "Mine." }), "utf8").replaceAll("\n", "\r\n"),
    );
    await generate({ ...options, out, data: writeLines(changed(PROBLEMS, { hard: true })) });
    expect(readLines(out)).toMatchObject(changed(PROBLEMS, { response: "Mine.", hard: true }));
  });
});

describe("a store", () => {
  const importTo = (out: string, labels = {}) =>
    importStore({ states: writeNpy(STATES), rows: writeLines(changed(ROWS, labels)), out });

  test.each(["rows.jsonl", "traces.jsonl"])("keeps an edit to %s from extract", async (table) => {
    const { path: out, rows } = await extracted({ layers: 1 });
    edit(join(out, table), { mine: 1 });
    const before = contentsOf(out);
    await expect(extracted({ layers: 1, out })).rejects.toThrow(`${table} has been changed`);
    expect(contentsOf(out)).toEqual(before);
    rmSync(join(out, table));
    expect(await extracted({ layers: 1, out })).toMatchObject({ computedTokens: 0, rows });
  });

  test("keeps edits to its rows and its manifest from import", async () => {
    const out = await imported(STATES, ROWS);
    edit(join(out, "rows.jsonl"), { mine: 1 });
    await expect(importTo(out)).rejects.toThrow("rows.jsonl has been changed");
    editJson(join(out, "manifest.json"), { name: "mine" });
    await expect(importTo(out)).rejects.toThrow("manifest.json has been changed");
    expect(await openStore(out)).toMatchObject({ name: "mine", rows: ROWS.map(() => ({ mine: 1 })) });
  });

  test("that was moved takes new labels, and ends as a fresh one would", async () => {
    const [moved, fresh] = [scratch(), scratch()];
    cpSync(await imported(STATES, ROWS), moved, { recursive: true });
    for (const out of [moved, fresh]) await importTo(out, { hard: true });
    expect(contentsOf(moved)).toEqual(contentsOf(fresh));
  });

  test("without checksums is taken up where its tables would not change", async () => {
    const out = await imported(STATES, ROWS);
    const before = contentsOf(out);
    rmSync(join(out, "checksums.json"));
    await expect(importTo(out, { hard: true })).rejects.toThrow("rows.jsonl may have been changed");
    await importTo(out);
    expect(contentsOf(out)).toEqual(before);
  });
});

describe("an earlier result's files", () => {
  test("go, but for edited ones, which are named, and those of others", async () => {
    const [out, notes] = [join(scratch(), "out"), [] as string[]];
    await writeOutputs(out, { a: "1", "deep/b": "1", edited: "1", "../outside": "1" }, "job");
    await writeOutputs(out, { anothers: "1" }, "other");
    await writeOutputs(out, { sheet: "1" });
    for (const name of ["edited", "mine"]) appendFileSync(join(out, name), "2");
    await replaceOutputs(out, { a: "2" }, "job", { ...silent, note: (text) => notes.push(text) });
    expect(Object.keys(contentsOf(out)).slice(1)).toEqual(["a", "anothers", "edited", "mine", "sheet"]);
    expect(existsSync(join(out, "../outside"))).toBe(true);
    expect(notes).toEqual([expect.stringContaining(`${join(out, "edited")} is not of this result`)]);
  });

  test("are not left by analyze", async () => {
    const options = { stores: [await imported(STATES, ROWS)], out: scratch(), workers: 1 };
    const earlier = await analyze({ ...options, only: ["geometry"] });
    const { files } = await analyze({ ...options, only: ["probes"] });
    expect(earlier.files.filter((name) => !files.includes(name))).toContain("figures/figure4-rank.svg");
    expect(Object.keys(contentsOf(options.out)).slice(1)).toEqual(files.toSorted());
  });

  test("are not left by evaluate", async () => {
    const out = scratch();
    await writeOutputs(out, { "rubrics.jsonl": "{}", "figures/judged.svg": "" }, "evaluate");
    await evaluate({ data: writeLines(changed(PROBLEMS, { response: "\\boxed{2}" })), out });
    expect(Object.keys(contentsOf(out)).join()).not.toMatch(/rubrics|judged/);
  });

  test("are not left by export", async () => {
    const out = scratch();
    await exportStore({ store: fixture("format-1"), out });
    expect(readdirSync(join(out, "images"))).toHaveLength(2);
    await exportStore({ store: await imported(STATES, ROWS), out });
    expect(readdirSync(join(out, "images"))).toEqual([]);
  });
});

test("outputs within a folder of records are not read as records", async () => {
  const data = scratch();
  writeLines([{ ...PROBLEMS[0], response: "\\boxed{1}" }], join(data, "a.json"));
  const before = await readTraces(data);
  const { options } = await serve((response) => reply(response, "Two."));
  await generate({ ...options, data, out: join(data, "traces.jsonl") });
  await generate({ ...options, data, out: join(data, "half.jsonl"), shard: "2/2" });
  for (const out of [data, join(data, "scores")]) await evaluate({ data, out });
  cpSync(fixture("format-1"), join(data, "store"), { recursive: true });
  expect(await readTraces(data)).toEqual(before);
});
