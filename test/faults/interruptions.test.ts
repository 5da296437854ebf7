import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, vi } from "vitest";
import { analyze, evaluate, exportStore, extract, generate, importStore, run } from "../../src/index.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { fixture, scratch, writeLines } from "../support/files.js";
import { reply, serve } from "../support/server.js";
import { extracted, imported, writeNpy } from "../support/stores.js";
import { expectToSurvive } from "./interruptions.js";

vi.mock("node:fs/promises", async (real) => (await import("./disk.js")).watched(await real()));

// Drawing would be most of the time, and does not write.
vi.mock("../../src/evaluate/charts.js", async (real) => ({ ...(await real()), scoreFigures: () => [] }));

const model = fixture("checkpoints/llama");
const PROBLEMS = [1, 2, 3].map((n) => ({ question: `What is ${n} + 0?`, answer: String(n) }));

test("generate, by a method of three calls, survives a kill and a full disk", async () => {
  const { options, requests } = await serve((response, question) =>
    reply(response, `\\boxed{${question.length}}`),
  );
  const data = writeLines(PROBLEMS.slice(0, 2));
  const command = async () => {
    requests.length = 0;
    await generate({ ...options, data, method: "reflexion", out: "traces.jsonl" });
    return requests.length;
  };
  await expectToSurvive(command, { kills: 30, fullDisks: 10 });
});

test("evaluate, with a judge, survives a kill and a full disk", async () => {
  const verdict = (question: string) =>
    question.includes("\\boxed")
      ? { points: [true], rules: [true], correct: true }
      : { points: ["a"], rules: ["r"] };
  const { options, requests } = await serve((response, question) =>
    reply(response, JSON.stringify(verdict(JSON.stringify(question)))),
  );
  const data = writeLines(PROBLEMS.map((problem) => ({ ...problem, response: "So \\boxed{2}." })));
  const command = async () => {
    requests.length = 0;
    await evaluate({ data, judge: [options], out: "scores" });
    return requests.length;
  };
  await expectToSurvive(command, { kills: 15, fullDisks: 6 });
});

test("extract survives a kill and a full disk", async () => {
  const data = writeLines(sampleRecords({ count: 10 }));
  const options = {
    model,
    data,
    out: "store",
    layers: 1,
    sites: ["markers" as const],
    device: "cpu" as const,
  };
  await expectToSurvive(async () => (await extract(options)).computedTokens, { kills: 8, fullDisks: 3 });
});

test("export and import survive a kill and a full disk", async () => {
  const { path: store } = await extracted({ layers: 1 });
  const command = async () => {
    await exportStore({ store, out: "npy" });
    await importStore({ states: "npy/states.npy", rows: "npy/rows.jsonl", out: "store" });
  };
  await expectToSurvive(command, { kills: 60, fullDisks: 15 });
});

test("a store that is given new labels survives a kill and a full disk", async () => {
  const states = writeNpy([[[1, 2]]]);
  const tables = ["old", "new"].map((label) => writeLines([{ trace: "a", label }]));
  const command = async () => {
    for (const rows of tables) await importStore({ states, rows, out: "store" });
  };
  await expectToSurvive(command, { kills: 40, fullDisks: 10 });
});

test("analyze survives a kill and a full disk", async () => {
  const states = Array.from({ length: 6 }, (_, row) => [[row, row % 2, 1]]);
  const store = await imported(
    states,
    states.map((_, trace) => ({ trace, site: "step", step: 1 })),
  );
  const command = async () => {
    await analyze({ stores: [store], out: "report", only: ["geometry"], workers: 1 });
  };
  await expectToSurvive(command, { kills: 3, fullDisks: 1 });
});

test("run survives a kill and a full disk", async () => {
  const { options } = await serve((response, question) =>
    reply(response, `Step 1: ${question.slice(-20)}\nStep 2: \\boxed{2}`),
  );
  const study = join(scratch(), "study.yaml");
  const sections = {
    data: writeLines(PROBLEMS),
    evaluate: true,
    extract: { layers: 1, sites: ["markers"], device: "cpu" },
    checkpoints: [{ name: "a", model, generate: options }],
    analyze: { only: ["geometry"], workers: 1 },
  };
  writeFileSync(study, JSON.stringify(sections));
  await expectToSurvive(async () => void (await run({ study, out: "study" })), { kills: 3, fullDisks: 1 });
});
