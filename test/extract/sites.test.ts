import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readLayer } from "../../src/index.js";
import { groupBy } from "../../src/numerics/sampling.js";
import { worstRowError } from "../../src/runner/proof.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { openSource } from "../../src/checkpoint/source.js";
import { silent } from "../../src/progress.js";
import { Tokenizer } from "tokenizers";
import { Alignment } from "../../src/extract/alignment.js";
import { CodeSample } from "../../src/extract/code-sample.js";
import { inMemory } from "../../src/formats/lists.js";
import type { CodeToken } from "../../src/traces/span.js";
import { editJson, copyCheckpoint, fixture, writeLines, scratch } from "../support/files.js";
import { readExpected } from "../support/parity.js";
import { extracted } from "../support/stores.js";

/** The text up to and including a row's token, by decoding, which owes nothing to offsets. */
async function textsUpTo(
  model: string,
  store: Awaited<ReturnType<typeof extracted>>,
  site: string,
  trace: string,
) {
  const tokenizer = Tokenizer.fromFile(await (await openSource(model, silent)).fetch("tokenizer.json"));
  const { ids } = store.traces.find((stored) => stored.trace === trace)!;
  const rows = store.rows.filter((row) => row.site === site && row.trace === trace);
  return Promise.all(
    rows.map(async (row) => ({
      ...row,
      before: await tokenizer.decode(ids!.slice(0, row.token!), false),
      through: await tokenizer.decode(ids!.slice(0, row.token! + 1), false),
    })),
  );
}

/** The row's token must be the one that completes `lead`. */
function expectCompletes(row: { before: string; through: string }, lead: string) {
  expect(row.through).toContain(lead);
  expect(row.before).not.toContain(lead);
}

test("Self-Dual's headings are sites, and matched tokens then pair its two paths alone", async () => {
  const response =
    "**Reasoning:**\nSo a = 2.\n\n### Program\n```python\n# Review: no heading\nb = 3\na = 2\n```\n```output\nReview:\n```\n" +
    "Scrutinize: b = 3.\nProgram: fine.";
  const model = fixture("checkpoints/llama");
  const data = writeLines([{ id: "dual", question: "?", response }]);
  const store = await extracted({ model, data, sites: ["sections", "code"] });
  const headings = { nl_path: "**Reasoning", pl_path: "### Program", refinement: "Scrutinize" };
  for (const [index, [site, lead]] of Object.entries(headings).entries()) {
    const rows = await textsUpTo(model, store, site, "dual");
    expect(rows.map(({ step }) => step)).toEqual([index + 1]);
    expectCompletes(rows[0], lead);
  }
  const prose = store.rows.filter(({ site, label }) => site === "matched_token" && label === "text");
  expect(prose.map(({ text }) => String(text).trim())).toContain("=");
  const words = [response.indexOf("\nSo"), response.indexOf("###")];
  expect(prose.filter(({ token_start: at }) => at! < words[0] || at! >= words[1])).toEqual([]);
});

// Byte-level with trimmed offsets, byte-level after NFC, and sentence pieces with byte fallback.
describe.each(["llama", "qwen2", "mistral", "gpt2"])("with the tokenizer of %s", (name) => {
  const model = fixture(`checkpoints/${name}`);

  test("markers and code tokens after ∠, emoji and combining marks are on the right tokens", async () => {
    const store = await extracted({ model });
    const steps = await textsUpTo(model, store, "step", "angles");
    expect(steps.map(({ step }) => step)).toEqual([1, 2, 3]);
    steps.forEach(({ before, through }, index) => {
      expect(before.split("Step")).toHaveLength(index + 1);
      expect(through.split("Step")).toHaveLength(index + 2);
    });

    const codeSteps = await textsUpTo(model, store, "step_code", "angles");
    expect(codeSteps).toHaveLength(3);
    expectCompletes(codeSteps[1], "this one.\nstep_code");

    const code = await textsUpTo(model, store, "code_token", "angles");
    const leads = {
      for: "60]\nfor",
      print: "sizes:\n    print",
      "np.array": "print(np.array",
      assignment: "mark =",
    };
    for (const [label, lead] of Object.entries(leads))
      expectCompletes(
        code.find((row) => row.label === label)!,
        lead,
      );
    expect(new Set(code.map(({ step }) => step))).toEqual(new Set([2]));
  });

  test("--anchor before takes the token before the whole marker, in the prompt if need be", async () => {
    const store = await extracted({ model, anchor: "before", sites: ["markers"] });
    const [first, second] = await textsUpTo(model, store, "step", "square");
    expect(first.through.endsWith(store.traces[1].prompt!.slice(-12))).toBe(true);
    expect(second.through).toMatch(/area 9\.\s*$/);
  });
});

test("stored states are transformers' at the rows' tokens", async () => {
  const [{ positions, layers }] = readExpected(fixture("checkpoints/llama/expected.safetensors"));
  // A pattern that makes every letter a marker puts rows on most of the reference's positions.
  const store = await extracted({ stepPattern: "[a-z]", sites: ["markers"], layers: "0,2-3" });
  const pairs = positions.flatMap((token, place) => {
    const row = store.rows.findIndex((row) => row.trace === "angles" && row.token === token);
    return row < 0 ? [] : [[row, place]];
  });
  expect(pairs.length).toBeGreaterThan(1);
  for (const layer of [0, 2, 3]) {
    const { data } = readLayer(store, layer);
    for (const [row, place] of pairs) {
      const [actual, expected] = [
        data.subarray(row * 32, row * 32 + 32),
        layers[layer].subarray(place * 32, place * 32 + 32),
      ];
      expect(worstRowError(actual, expected, 32)).toBeLessThan(1e-4);
    }
  }
});

test("--no-final-norm changes only the last layer", async () => {
  const [normed, raw] = [await extracted(), await extracted({ finalNorm: false })];
  expect(readLayer(raw, 2).data).toEqual(readLayer(normed, 2).data);
  expect(worstRowError(readLayer(raw, 3).data, readLayer(normed, 3).data, 32)).toBeGreaterThan(0.5);
});

test("a token that two categories claim is dropped, and one that two brackets share is kept once", () => {
  const tokens = { ids: [1, 2, 3, 4], starts: [0, 1, 3, 4], ends: [1, 3, 4, 6] };
  const node = (start: number, category: CodeToken["category"], label: string) => ({
    start,
    end: start + 1,
    step: 1,
    category,
    label,
  });
  const nodes = [
    node(1, "data_flow", "assignment"),
    node(2, "data_structure", "list"),
    node(4, "data_structure", "list"),
    node(5, "data_structure", "tuple"),
  ];
  // With this seed the first list is not sampled, and its claim counts all the same.
  const sample = new CodeSample(3, 3, inMemory);
  sample.offer("a", new Alignment(tokens, 0, "x=[1[(").claims(sample.count(nodes)));
  const { occurrences, ambiguous } = sample.draw();
  expect({ sites: occurrences.map(({ site }) => site), ambiguous }).toEqual({
    sites: [
      {
        site: "code_token",
        step: 1,
        token: 3,
        id: 4,
        start: 4,
        end: 6,
        category: "data_structure",
        label: "list",
      },
    ],
    ambiguous: 1,
  });
});

describe("samples", () => {
  const records = sampleRecords({ count: 10 });

  test("each matched token is as often in prose as in code, within each trace", async () => {
    const { rows } = await extracted({ data: writeLines(records), matchedTokens: 200, layers: 0 });
    const matched = rows.filter(({ site }) => site === "matched_token");
    expect(matched).toHaveLength(200);
    for (const own of groupBy(matched, ({ trace, token_id }) => `${trace} ${token_id}`).values()) {
      expect(own.filter(({ label }) => label === "code")).toHaveLength(own.length / 2);
    }
  });

  test("two tokenizers get the same sample of code tokens", async () => {
    const options = { data: writeLines(records), codeTokens: 40, layers: 0 };
    const calls = async (name: string) => {
      const { rows, manifest } = await extracted({
        ...options,
        model: copyCheckpoint(name, { max_position_embeddings: 4096 }),
      });
      expect(manifest.notes.join()).toMatch(/sample of 40 of \d+ code tokens/);
      return rows
        .filter(({ category }) => category === "function_call")
        .map(({ trace, label }) => [trace, label]);
    };
    const first = await calls("llama");
    expect(first.length).toBeGreaterThan(5);
    expect(await calls("mistral")).toEqual(first);
  });
});

test("records that cannot be used are listed with their reasons, and leave the others' rows alone", async () => {
  const good = { id: "good", question: "Q", response: "Step 1: a\nStep 2: b" };
  const data = writeLines([
    { id: "bare", question: "Q1", response: "It is 4." },
    { id: "long", question: "Q2", response: `Step 1: ${"z ".repeat(2000)}` },
    { id: "empty", question: "Q3", response: "" },
    good,
  ]);
  const store = await extracted({ data });
  expect(store.manifest.skipped).toEqual([
    { trace: "bare", reason: "no step marker or code block" },
    { trace: "long", reason: "too long for the model's context of 1,024 tokens" },
    { trace: "empty", reason: "no response" },
  ]);
  const alone = await extracted({ data: writeLines([good]) });
  expect(store.rows).toEqual(alone.rows);
  expect(readLayer(store, 3).data).toEqual(readLayer(alone, 3).data);
});

test("a file with nothing to extract is an error that says why", async () => {
  const data = writeLines([{ question: "Q", response: "It is 4." }]);
  await expect(extracted({ data })).rejects.toThrow(/1 trace \(\d\): no step marker or code block/);
});

test("truncation and padding saved in tokenizer.json are ignored", async () => {
  const model = copyCheckpoint("llama");
  editJson(`${model}/tokenizer.json`, {
    truncation: { direction: "Right", max_length: 16, strategy: "LongestFirst", stride: 0 },
    padding: { strategy: { Fixed: 900 }, direction: "Left", pad_id: 1, pad_type_id: 0, pad_token: "</s>" },
  });
  expect((await extracted({ model })).traces).toEqual((await extracted()).traces);
});

test("a record's field does not replace a row's column of the same name", async () => {
  const data = writeLines([{ question: "Q", response: "Step 1: a", category: "algebra", step: 9 }]);
  expect((await extracted({ data })).rows).toMatchObject([
    { category: null, step: 1, "record.category": "algebra", "record.step": 9 },
  ]);
});

test("a table of labels is joined on its trace column, in any letter case", async () => {
  const labels = join(scratch(), "labels.csv");
  writeFileSync(labels, "Trace,grade\nshort,B\nangles,A\n");
  const { traces } = await extracted({ labels: [labels] });
  expect(traces.map(({ labels }) => labels?.grade)).toEqual(["A", undefined, "B"]);
  writeFileSync(labels, "trace,grade\nlong,B\n");
  await expect(extracted({ labels: [labels] })).rejects.toThrow(/no trace long/);
});
