// Runs real traces through a real checkpoint, and checks by decoding that every row is on the token its label names.
// Usage: tsx test/public-traces.ts FOLDER, where FOLDER holds tora/, mr-gsm8k/ and sketchpad-geometry/.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Tokenizer } from "tokenizers";
import { openSource } from "../src/checkpoint/source.js";
import { analyze, extract, openStore, type Row } from "../src/index.js";
import { silent } from "../src/progress.js";

const MODEL = "smollm2-135m-instruct";
const [data] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "stepscope-"));
const tokenizer = Tokenizer.fromFile(await (await openSource(MODEL, silent)).fetch("tokenizer.json"));

const sketchpad = join(data, "sketchpad-geometry/tasks/geometry");

const SETS = [
  {
    name: "tora",
    data: join(data, "tora/tora-70b-gsm8k.jsonl"),
    fields: { response: "code" },
    traces: 1319,
    figure: "figure5-accuracy",
  },
  {
    name: "mr-gsm8k",
    data: join(data, "mr-gsm8k/GPT3_5_eval_results.json"),
    traces: 173,
    figure: "figure4-rank",
  },
  { name: "sketchpad", data: sketchpad, fields: { code: "code" }, traces: 48, figure: "figure5-calls" },
];

/** What the text must end with at some point inside the row's token. */
function headOf({ site, category, label }: Row) {
  const name = String(label);
  if (site === "step") return /step$/i;
  if (site === "step_code") return /```$/;
  if (category === "data_flow") return /=$/;
  if (category === "data_structure")
    return name.startsWith("list") ? /\[$/ : name === "tuple" ? /\($/ : /\{$/;
  return new RegExp(`${name.startsWith(".") ? "" : "\\b"}${name.replaceAll(".", "\\.")}$`);
}

try {
  for (const { name, traces, figure, ...options } of SETS) {
    const out = join(folder, name);
    await extract({
      ...options,
      model: MODEL,
      out,
      layers: "0-1",
      codeTokens: 1e6,
      matchedTokens: 200,
      device: "cpu",
    });
    const store = await openStore(out);
    const { skipped } = store.manifest;
    assert.equal(store.traces.length + skipped.length, traces);
    assert(skipped.length < traces / 50, JSON.stringify(skipped));

    const idsOf = new Map(store.traces.map(({ trace, ids }) => [trace, ids!]));
    const labelled = store.rows.filter(({ site }) => site !== "matched_token");
    for (const row of labelled) {
      const ids = idsOf.get(row.trace)!;
      const before = await tokenizer.decode(ids.slice(Math.max(0, row.token! - 30), row.token!), false);
      const own = await tokenizer.decode([ids[row.token!]], false);
      const endings = Array.from(own, (_, index) => before + own.slice(0, index + 1));
      assert(
        endings.some((text) => headOf(row).test(text)),
        `${name}: ${JSON.stringify({ before, own, row })}`,
      );
    }

    const { files } = await analyze({ stores: [out], out: `${out}-report`, layers: 1, maxRows: 600 });
    assert(files.includes(`figures/${figure}.png`));
    console.log(
      `${name}: ${labelled.length} rows of ${store.traces.length} traces are on their tokens; ${skipped.length} skipped`,
    );
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
