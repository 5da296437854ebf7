import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { jsonLines, writeWhole } from "../../src/formats/writing.js";
import { packagePath } from "../../src/package.js";
import { readTable, type StoredTrace } from "../../src/store/tables.js";
import { fixture, scratch } from "../support/files.js";

/** About twice what the program itself takes. */
const HEAP_MEGABYTES = 64;
const ids = Array.from({ length: 200 }, (_, index) => `t${index}`);

/** One such text for each trace would fill the heap: the ∠ makes each character take two bytes. */
const bulky = (id: string) => `∠${id}`.padEnd((HEAP_MEGABYTES * 2 ** 20) / ids.length / 2, "x");

test("records, problems and labels that each outweigh the heap are extracted whole", async () => {
  const [folder, temporary] = [scratch(), scratch()];
  const [data, problems, labels, out] = ["a.csv", "b.jsonl", "c.jsonl", "store"].map((name) =>
    join(folder, name),
  );
  writeFileSync(data, ["id,response,a", ...ids.map((id) => `${id},Step 1: add.,${bulky(id)}`)].join("\n"));
  await writeWhole(problems, jsonLines(ids.toReversed().map((id) => ({ id, question: id, b: bulky(id) }))));
  await writeWhole(labels, jsonLines(ids.toReversed().map((id) => ({ trace: id, c: bulky(id) }))));

  await promisify(execFile)(
    process.execPath,
    [
      ...[`--max-old-space-size=${HEAP_MEGABYTES}`, packagePath("dist/cli.js"), "extract"],
      ...["--model", fixture("checkpoints/qwen3"), "--device", "cpu", "--out", out],
      ...["--data", data, "--problems", problems, "--labels", labels],
    ],
    { env: { ...process.env, TMPDIR: temporary } },
  );
  const traces = await readTable<StoredTrace>(join(out, "traces.jsonl"));
  expect(
    traces.map(({ trace, question, labels }) => [
      trace,
      question,
      ["a", "b", "c"].every((name) => labels?.[name] === bulky(trace)),
    ]),
  ).toEqual(ids.map((id) => [id, id, true]));
  expect(readdirSync(temporary)).toEqual([]);
});
