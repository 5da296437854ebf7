import fc from "fast-check";
import { stringify } from "csv-stringify/sync";
import { parquetWriteFile } from "hyparquet-writer";
import { describe, expect, it } from "vitest";
import { InputError } from "../../src/errors.js";
import { readRows } from "../../src/traces/rows.js";
import { save } from "./scratch.js";

const values = async (name: string, text: string) =>
  (await readRows(save(name, text))).map((row) => row.value);
const lines = async (name: string, text: string) =>
  (await readRows(save(name, text))).map((row) => Number(/line (\d+)$/.exec(row.where)?.[1]));

describe("JSON", () => {
  it("reads any records back, as lines or as an array, whatever the name", async () => {
    const record = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }));
    const property = fc.asyncProperty(fc.array(record, { minLength: 1, maxLength: 4 }), async (records) => {
      const expected: unknown = JSON.parse(JSON.stringify(records));
      expect(await values("a.jsonl", JSON.stringify(records, null, 2))).toEqual(expected);
      expect(await values("a.json", records.map((each) => JSON.stringify(each)).join("\r\n"))).toEqual(
        expected,
      );
    });
    await fc.assert(property, { seed: 1 });
  });

  it("knows the line of each record", async () => {
    expect(await lines("a.json", '\uFEFF[\r\n{\r\n"a": "}"},\r\n\r\n{"a": 2}]')).toEqual([2, 5]);
  });

  it("reads Python's NaN as null, but not inside text", async () => {
    expect(await values("a.jsonl", '{"a": NaN, "b": "NaN", "c": -Infinity}')).toEqual([
      { a: null, b: "NaN", c: null },
    ]);
  });
});

describe("CSV", () => {
  it("reads any text cells back with each separator and line ending", async () => {
    const cell = fc
      .array(fc.constantFrom("a", " ", ",", ";", "\t", '"', "\n", "é", "😀"))
      .map((units) => `x${units.join("")}`);
    const records = fc.array(fc.record({ a: cell, b: cell }), { minLength: 1, maxLength: 4 });
    const dialect = fc.record({
      delimiter: fc.constantFrom(",", ";", "\t", "|"),
      record_delimiter: fc.constantFrom("\n", "\r\n"),
    });
    const property = fc.asyncProperty(records, dialect, async (rows, options) => {
      const text = stringify(rows, { ...options, header: true, quoted_match: "\n" });
      expect(await values("a.csv", text)).toEqual(rows);
    });
    await fc.assert(property, { seed: 2 });
  });

  it.each([
    [
      ["true", "False", "TRUE"],
      [true, false, true],
    ],
    [
      ["1", "1.0", "−2.5", "1e-3"],
      [1, 1, -2.5, 0.001],
    ],
    [
      ["007", "12"],
      ["007", "12"],
    ],
    [
      ["1.1", "1.10"],
      ["1.1", "1.10"],
    ],
    [["9007199254740993"], ["9007199254740993"]],
    [
      ["0,5", "1,250"],
      [0.5, 1.25],
    ],
    [["1,250"], ["1,250"]],
    [
      ["3", ""],
      [3, undefined],
    ],
    [
      [" the", "\u00a0"],
      [" the", "\u00a0"],
    ],
  ])("types the column %j as %j", async (cells, expected) => {
    const rows = await values("a.csv", ["key;cell", ...cells.map((cell) => `k;${cell}`)].join("\n"));
    expect(rows.map((row) => row.cell)).toEqual(expected);
  });

  it("passes over a separator hint, a title, empty rows and pandas' index", async () => {
    const text = 'sep=;\nRun 3;;\n;;\n;a;b\n0;"x\r\ny";1\n;;\n1;z;2\n';
    expect(await values("a.csv", text)).toEqual([
      { a: "x\r\ny", b: 1 },
      { a: "z", b: 2 },
    ]);
    expect(await lines("a.csv", text)).toEqual([5, 8]);
  });
});

it("reads a table that comes in many parts, and types each column by all of its cells", async () => {
  const records = Array.from({ length: 9000 }, (_, row) => ({
    n: row,
    code: String(row),
    text: `😀 "${row}",\r\n∠`,
  }));
  records[8999].code = "007";
  const rows = await readRows(
    save("a.csv", stringify(records, { header: true, record_delimiter: "windows" })),
  );
  expect(rows.map(({ value }) => value)).toEqual(records);
  expect(rows[8999].where).toMatch(/line 18000$/);
});

it("reads every row group of a Parquet file", async () => {
  const [filename, data] = [save("a.parquet", ""), ["a", "b", "c", "d", "e", "f", "g"]];
  parquetWriteFile({ filename, columnData: [{ name: "id", data }], rowGroupSize: 3 });
  expect(await readRows(filename)).toEqual(
    data.map((id, index) => ({ value: { id }, where: `${filename}, row ${index + 1}` })),
  );
});

it.each([
  ["a.jsonl", '{"a": 1}\n{"a": "\\(x"}', /a\.jsonl, line 2: .*not valid JSON/],
  ["a.jsonl", '{"a": 1}\n{"a": "cut', /line 2: this record is never closed/],
  ["a.json", '[{"a": 1},', /no closing \]/],
  ["a.json", '["text"]', /line 1: found .*text.* where a record should start/],
  ["a.jsonl", "\n", /has no records/],
  ["a.csv", "a,b\n1,2\n1,2,3", /line 3: this row has 3 cells but the header has 2/],
  ["a.csv", "a,b\n1,2\n1", /line 3: this row has 1 cells/],
  ["a.csv", 'a,b\n1,"open\n3,4', /line 2: a quote/],
  ["a.csv", "a,a\n1,2", /two columns are named "a"/],
  ["a.parquet", "PAR1, cut off", /cannot be read as Parquet/],
  ["a.parquet", "version https://git-lfs.github.com/spec/v1", /is a Git LFS pointer/],
  ["a.jsonl", "version https://git-lfs.github.com/spec/v1", /is a Git LFS pointer/],
  ["a.csv", "version https://git-lfs.github.com/spec/v1", /is a Git LFS pointer/],
  ["a.xlsx", "PK", /Save the sheet as CSV/],
])("refuses %s holding %j", async (name, text, message) => {
  const reading = readRows(save(name, text));
  await expect(reading).rejects.toThrow(InputError);
  await expect(reading).rejects.toThrow(message);
});
