import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { packagePath } from "../../src/package.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { copyCheckpoint, fixture, readLines, scratch, writeLines } from "../support/files.js";
import { expectGreedyTokens, generated } from "../support/generating.js";
import { SMALL_CHECKPOINTS } from "../support/parity.js";
import { extracted } from "../support/stores.js";

const responses = ({ records }: { records: { response: string }[] }) =>
  records.map(({ response }) => response);

describe.each(SMALL_CHECKPOINTS)("%s", (name) => {
  const model = fixture(`checkpoints/${name}`);

  test.each([1, 2, 32])("gives transformers' greedy tokens in batches of %d", (batchSize) =>
    expectGreedyTokens(`${model}/expected.safetensors`, { model, batchSize }),
  );
});

test.each(["llama", "mistral", "gpt2"])(
  "%s: batched equals unbatched where rows finish and refill unevenly",
  async (name) => {
    const long = { id: "long", question: "A long question. ".repeat(28) };
    const data = writeLines([...sampleRecords({ count: 14 }), long]);
    const options = {
      model: fixture(`checkpoints/${name}`),
      data,
      temperature: 1.5,
      stop: ["a", "e"],
      maxTokens: 70,
    };
    const [batched, single] = [
      await generated({ ...options, batchSize: 4 }),
      await generated({ ...options, batchSize: 1 }),
    ];
    expect(batched.records).toEqual(single.records);
    expect(
      new Set(batched.records.map(({ generation }) => generation.completion_tokens)).size,
    ).toBeGreaterThan(4);
    expect(batched.records.at(-1).generation.prompt_tokens).toBeGreaterThan(256);
  },
);

test("samples depend on the seed, and not on the order of the file or on how many there are", async () => {
  const options = { temperature: 1, topP: 0.9, samples: 2 };
  const first = await generated(options);
  expect(first.records.map(({ id, sample }) => `${id} ${sample}`).slice(0, 3)).toEqual([
    "angles 1",
    "angles 2",
    "square 1",
  ]);
  expect(new Set(responses(first)).size).toBe(6);
  const reversed = await generated({
    ...options,
    data: writeLines(readLines(fixture("traces.jsonl")).reverse()),
  });
  expect(responses(reversed).sort()).toEqual(responses(first).sort());
  expect(responses(await generated({ ...options, seed: 1 }))[0]).not.toBe(responses(first)[0]);
  expect(await generated({ ...options, samples: 3, out: first.path })).toMatchObject({
    reused: 6,
    generated: 3,
  });
});

test("an answer ends before a stop string that spans tokens, at an end token, or marked at the limit", async () => {
  const [whole] = (await generated({ temperature: 1 })).records;
  expect(whole).toMatchObject({ truncated: true, generation: { completion_tokens: 48 } });

  const stop = /[ -~]{7}/.exec(whole.response.slice(10))![0];
  const [stopped] = (await generated({ temperature: 1, stop: [stop] })).records;
  expect(stopped).toMatchObject({
    truncated: false,
    response: whole.response.slice(0, whole.response.indexOf(stop)),
  });
  expect(stopped.generation.completion_tokens).toBeLessThan(48);

  const { ids, prompt_tokens } = whole.generation;
  const model = copyCheckpoint("llama");
  writeFileSync(
    join(model, "generation_config.json"),
    JSON.stringify({ eos_token_id: [ids[prompt_tokens + 5]] }),
  );
  const [ended] = (await generated({ temperature: 1, model })).records;
  expect(ended).toMatchObject({
    truncated: false,
    generation: { ids: ids.slice(0, ids.indexOf(ids[prompt_tokens + 5], prompt_tokens)) },
  });
});

test("a partial answer is continued as if it were part of the prompt, and a stop string within it does not count", async () => {
  const model = fixture("checkpoints/gpt2");
  const [continued] = (
    await generated({
      model,
      data: writeLines([{ question: "Q", response: "Step 1: x\n\n" }]),
      continue: true,
      stop: ["Step"],
    })
  ).records;
  const [asked] = (await generated({ model, data: writeLines([{ question: "Q\n\nStep 1: x" }]) })).records;
  expect(continued.generation.ids).toEqual(asked.generation.ids);
  expect(continued.response).toBe(`Step 1: x\n\n${asked.response}`);
});

test("the context ends an answer, and a prompt that fills it is skipped with its reason", async () => {
  const data = writeLines([{ question: "Q" }, { question: "z ".repeat(600) }]);
  const { records, skipped } = await generated({ model: fixture("checkpoints/gpt2"), data, maxTokens: 9999 });
  expect(records[0].truncated).toBe(true);
  expect(records[0].generation.ids).toHaveLength(512);
  expect(records[1].response).toBeUndefined();
  expect(skipped).toEqual([{ trace: "2", reason: "too long for the model's context of 512 tokens" }]);
});

test("a killed run resumes, asks for nothing twice, and equals an uninterrupted one", async () => {
  const data = writeLines(sampleRecords({ count: 40 }));
  const out = join(scratch(), "out.jsonl");
  const args = [
    "--model",
    fixture("checkpoints/llama"),
    "--data",
    data,
    "--out",
    out,
    "--max-tokens",
    "48",
    "--batch-size",
    "2",
  ];
  const child = spawn(
    process.execPath,
    [packagePath("dist/cli.js"), "generate", ...args, "--device", "cpu"],
    { stdio: "ignore" },
  );
  const journalled = () =>
    existsSync(`${out}.journal`) ? readFileSync(`${out}.journal`, "utf8").split("}}").length - 1 : 0;
  await vi.waitUntil(() => journalled() >= 4, { timeout: 60_000, interval: 2 });
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(existsSync(out)).toBe(false);
  appendFileSync(`${out}.journal`, '\n{"id":"torn');

  const kept = journalled();
  const resumed = await generated({ data, out, prompt: undefined });
  expect(resumed).toMatchObject({ reused: kept, generated: 40 - kept });
  expect(resumed.records).toEqual((await generated({ data, prompt: undefined })).records);
  expect(existsSync(`${out}.journal`)).toBe(false);
});

test("other settings or someone else's file are refused, and new labels cost nothing", async () => {
  const { path: out } = await generated();
  const before = readFileSync(out, "utf8");
  await expect(generated({ out, maxTokens: 49 })).rejects.toThrow(
    /already has 3 answers.*another model, prompt/,
  );
  await expect(generated({ out, model: fixture("checkpoints/qwen2") })).rejects.toThrow(
    /already has 3 answers/,
  );
  expect(readFileSync(out, "utf8")).toBe(before);

  const data = writeLines(
    readLines(fixture("traces.jsonl")).map((record) => ({ ...record, hard: true, correct: true })),
  );
  await expect(generated({ data, out: data })).rejects.toThrow(/was not written by generate/);
  const again = await generated({ data, out });
  expect(again.generated).toBe(0);
  // `correct` told of the response that was replaced.
  expect([again.records[0].hard, again.records[0].correct]).toEqual([true, undefined]);
});

describe("extract", () => {
  test.each(["llama", "mistral", "qwen2", "gpt2"])(
    "reuses the ids that %s wrote, which encoding would change",
    async (name) => {
      const model = fixture(`checkpoints/${name}`);
      const { path: data, records } = await generated({
        model,
        temperature: 3,
        prefix: "Step 1: ∠📐\nStep 2:",
      });
      const store = await extracted({ model, data });
      expect(store.traces.map(({ ids }) => ids)).toEqual(records.map(({ generation }) => generation.ids));
      expect(store.rows.filter(({ site }) => site === "step").map(({ text }) => String(text).trim())).toEqual(
        Array(6).fill("Step"),
      );

      const bare = writeLines(records.map(({ question, response }) => ({ question, response })));
      expect((await extracted({ model, data: bare })).traces.map(({ ids }) => ids)).not.toEqual(
        store.traces.map(({ ids }) => ids),
      );
    },
  );

  test("tokenizes afresh, and says so, where the response was edited or the tokenizer is another", async () => {
    const { path: data, records } = await generated({ prefix: "Step 1:", prompt: undefined });
    const edited = writeLines(records.map((record) => ({ ...record, response: `So.\n${record.response}` })));
    for (const options of [{ data: edited }, { data, model: fixture("checkpoints/mistral") }]) {
      const { manifest, traces, rows } = await extracted(options);
      expect(manifest.notes.join()).toContain("tokenized afresh");
      expect(traces[0].prompt).toContain("Solve the problem below");
      expect(String(rows[0].text).trim()).toBe("Step");
    }
  });
});

test("a continued answer keeps the method that it was begun with", async () => {
  const begun = await generated({ method: "text-only", prompt: undefined, maxTokens: 1 });
  const { records } = await generated({ data: begun.path, continue: true, maxTokens: 1 });
  expect(new Set(records.map(({ method }) => method))).toEqual(new Set(["text-only"]));
  expect(records[0].generation.method).toBe("text-only");
  const program = await generated({ method: "pal", tool: false, maxTokens: 1 });
  await expect(generated({ data: program.path, continue: true })).rejects.toThrow(/written with pal/);
});

test("an output that would be read back as a table is refused before any work", async () => {
  await expect(generated({ out: join(scratch(), "traces.csv") })).rejects.toThrow(/end the name in .jsonl/);
});
