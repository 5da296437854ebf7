import { dirname, join } from "node:path";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { assignment } from "../../src/cli/arguments.js";
import { readTraces } from "../../src/traces/records.js";
import { save } from "./scratch.js";

const RECORDS = [
  { id: "7", question: "Halve 12; then, say why.", response: 'Step 1: "6".\nSo 6.', answer: "6", topic: "a" },
  { id: "8", question: "Größe?", response: "Step 1: 2.5", answer: "2.5", topic: "b" },
];

it("reads the same traces however their file was saved", async () => {
  const clean = await readTraces(save("clean.jsonl", RECORDS));
  const saving = fc.record({
    format: fc.constantFrom("lines", "array", ",", ";", "\t", "|"),
    mark: fc.constantFrom("", "\uFEFF"),
    newline: fc.constantFrom("\n", "\r\n"),
    blanks: fc.nat(2),
    header: fc.constantFrom<(name: string) => string>(
      (name) => name,
      (name) => name.toUpperCase(),
      (name) => name[0].toUpperCase() + name.slice(1),
    ),
    hasNumbers: fc.boolean(),
  });
  const property = fc.asyncProperty(saving, async ({ format, mark, newline, blanks, header, hasNumbers }) => {
    const records = RECORDS.map(({ topic, ...fields }) => ({
      ...Object.fromEntries(
        Object.entries(fields).map(([name, cell]) => [header(name), (hasNumbers && Number(cell)) || cell]),
      ),
      topic,
    }));
    const gap = newline.repeat(1 + blanks);
    const json = records.map((record) => JSON.stringify(record));
    const text =
      { lines: json.join(gap), array: `[${json.join(`,${gap}`)}]` }[format] ??
      stringify(records, { header: true, delimiter: format, record_delimiter: gap, quoted_match: "\n" });
    const file = save(format.length === 1 ? "a.csv" : "a.json", mark + newline.repeat(blanks) + text + gap);
    expect(await readTraces(file)).toEqual(clean);
  });
  await fc.assert(property, { seed: 5 });
});

it("reads a table that was typed with a space after each comma", async () => {
  const file = save(
    "a.csv",
    'question, response, answer\nHalve 12., "Step 1: 6, so", 6\nAdd., Step 1: 2, 2\n',
  );
  expect((await readTraces(file)).map(({ response }) => response)).toEqual(["Step 1: 6, so", "Step 1: 2"]);
});

it.each<[string[], string[] | RegExp]>([
  [
    ["2,5", "1250", "1,250"],
    ["2.5", "1250", "1.250"],
  ],
  [
    ["1.250", "1,250", "B"],
    ["1.250", "1,250", "B"],
  ],
  [["1.200", "2,5"], /line 2: the answer "1.200" can be read in two ways/],
  [["2,5", "x + 1"], /line 2: the answer "2,5" can be read in two ways/],
])("reads the answers %j between semicolons, tabs or bars as %s", async (cells, expected) => {
  for (const separator of ";\t|") {
    const lines = ["question;answer", ...cells.map((cell) => `q;${cell}`)];
    const answers = answersIn(lines.join("\n").replaceAll(";", separator));
    if (expected instanceof RegExp) await expect(answers).rejects.toThrow(expected);
    else expect(await answers).toEqual(expected);
  }
});

it("between commas, takes a quoted 2,5 for a list only in a column that is not all numbers", async () => {
  await expect(answersIn('question,answer\nq,3\nq,"2,5"')).rejects.toThrow(/line 3: .* two ways/);
  expect(await answersIn('question,answer\nq,x + 1\nq,"2,5"')).toEqual(["x + 1", "2,5"]);
  expect(await answersIn('question,answer\nq,3\nq,"1,250"')).toEqual(["3", "1,250"]);
});

async function answersIn(table: string) {
  return (await readTraces(save("a.csv", table))).map(({ answer }) => answer);
}

it("takes --field options= on the command line, as messages advise", () => {
  expect(assignment("options=")).toEqual({ options: "" });
});

describe("a folder of single records", () => {
  const task = (name: string, record: object) => dirname(save(name, JSON.stringify(record, null, 2)));

  it("is read in the order of its numbers, each record with the images beside it", async () => {
    const ten = task("tasks/10/ex.json", { id: 10, problem_text: "Find x." });
    const nine = task("tasks/9/ex.json", { id: 9, problem_text: "Find x." });
    const named = task("tasks/11/ex.json", { id: 11, problem_text: "Find y.", image: "own.png" });
    for (const id of [9, 10, 11]) save(`tasks/${id}/image.png`, `picture ${id}`);
    save("tasks/9/.ipynb_checkpoints/ex-checkpoint.json", "{}");
    const traces = await readTraces(dirname(ten));
    expect(traces).toMatchObject([
      { trace: "9", images: [join(nine, "image.png")] },
      { trace: "10", images: [join(ten, "image.png")] },
      { trace: "11", images: [join(named, "own.png")] },
    ]);
    expect(traces[0].group).not.toBe(traces[1].group);

    const responses = save("responses.jsonl", [{ id: 10, response: "4" }]);
    expect(await readTraces(responses, { problems: dirname(ten) })).toMatchObject([
      { images: traces[1].images },
    ]);
    expect((await readTraces(dirname(ten), { fields: { images: "" } }))[0].images).toEqual([]);
  });

  it("gives no record a picture that lies beside several", async () => {
    const [folder] = ["a", "b"].map((name) => task(`flat/${name}.json`, { question: name }));
    save("flat/image.png", "whose?");
    expect(await readTraces(folder)).toMatchObject([{ images: [] }, { images: [] }]);
  });

  it("names a record without an id by its path", async () => {
    const [two] = [2, 10].map((n) => task(`nameless/${n}/ex.json`, { question: `${n}?` }));
    expect(await readTraces(dirname(two))).toMatchObject([
      { trace: "2/ex.json", question: "2?" },
      { trace: "10/ex.json", question: "10?" },
    ]);
  });

  it.each(["jsonl", "csv", "parquet"])("is refused with a .%s file that would go unread", async (ending) => {
    const folder = task(`mixed-${ending}/a.json`, { question: "?" });
    save(`mixed-${ending}/more/b.${ending}`, RECORDS);
    await expect(readTraces(folder)).rejects.toThrow(`b.${ending} would be left unread`);
  });

  it.each([
    ["splits/train.json", /train.json holds 2 records/],
    ["lines/train.jsonl", /is a folder without .json files/],
  ])("is not what holds %s", async (name, message) => {
    await expect(readTraces(dirname(save(name, RECORDS)))).rejects.toThrow(message);
  });
});
