import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openStore, readLayer, run, samples, submit } from "../../src/index.js";
import { fixture, scratch } from "../support/files.js";

const queue = () => execFileSync("squeue", ["--noheader"], { encoding: "utf8" });
const finished = () => vi.waitFor(() => expect(queue()).toBe(""), { timeout: 150_000, interval: 500 });
const outline = ({ jobs }) => jobs.map(({ title, shares }) => `${title} ${shares ?? ""}`.trim());

async function studyOf(text: string, count: number) {
  const folder = join(scratch(), "it's 100% $(odd)");
  mkdirSync(folder);
  await samples({ out: join(folder, "traces.jsonl"), count });
  const study = join(folder, "study.yaml");
  const model = JSON.stringify(fixture("checkpoints/qwen3"));
  writeFileSync(
    study,
    `data: traces.jsonl\nout: result\ncheckpoints: [{ name: a, model: ${model} }]\nanalyze: { only: [geometry] }\n${text}`,
  );
  return { study, out: join(folder, "result") };
}

test("an array extracts, a dependent job analyses, and a rerun submits only the missing share", async () => {
  const { study, out } = await studyOf("slurm: { shards: 3 }", 24);
  expect(outline(await submit({ study }))).toEqual(["extract 1,2,3", "analyze"]);
  await expect(submit({ study })).rejects.toThrow(/still wait or run/);
  await finished();
  const alone = join(scratch(), "alone");
  await run({ study, out: alone });
  const table = (folder: string) => readFileSync(join(folder, "geometry.csv"), "utf8");
  expect(table(out)).toBe(table(alone));
  expect(readdirSync(join(out, "logs"))).toHaveLength(4);

  const shard = (index: number) => join(out, `stores/a/shards/0000${index}.safetensors`);
  const { mtimeMs } = statSync(shard(0));
  rmSync(shard(1));
  expect(outline(await submit({ study }))).toEqual(["extract 2", "analyze"]);
  await finished();
  expect(statSync(shard(0)).mtimeMs).toBe(mtimeMs);
  const [sharded, whole] = await Promise.all(
    [out, alone].map((folder) => openStore(join(folder, "stores/a"))),
  );
  expect(readLayer(sharded, 2).data).toEqual(readLayer(whole, 2).data);
});

test("traces are generated in shares before they are read", async () => {
  const { study, out } = await studyOf(
    'slurm: { shards: 2 }\ngenerate: { maxTokens: 6, prefix: "Step 1:" }',
    4,
  );
  expect(outline(await submit({ study }))).toEqual(["generate 1,2", "execute", "extract 1,2", "analyze"]);
  await finished();
  expect((await openStore(join(out, "stores/a"))).traces).toHaveLength(4);
  expect(existsSync(join(out, "report.html"))).toBe(true);
  expect(outline(await submit({ study }))).toEqual(["analyze"]);
  await finished();

  await samples({ out: join(out, "../more.jsonl"), count: 5 });
  writeFileSync(study, readFileSync(study, "utf8").replace("traces.jsonl", "more.jsonl"));
  rmSync(join(out, "stores"), { recursive: true });
  expect(outline(await submit({ study }))).toEqual(["generate 1", "execute", "extract 1,2", "analyze"]);
  await finished();
  expect((await openStore(join(out, "stores/a"))).traces).toHaveLength(5);
});

test("when a share fails, the analysis does not run and does not wait", async () => {
  const { study, out } = await studyOf("slurm: { shards: 2 }", 2);
  expect(outline(await submit({ study, device: "cuda" }))).toEqual(["extract 1", "analyze"]);
  await finished();
  const logs = readdirSync(join(out, "logs"));
  expect(logs).toHaveLength(1);
  expect(readFileSync(join(out, "logs", logs[0]), "utf8")).toContain("cuda is not available");
});

test("what sbatch refuses is the user's error, and leaves no job", async () => {
  const { study } = await studyOf(
    "slurm: { options: [--partition=none], shardOptions: [--partition=test] }",
    2,
  );
  await expect(submit({ study })).rejects.toThrow(/sbatch failed.*partition/s);
  expect(execFileSync("squeue", ["--noheader", "--states=PENDING,RUNNING"], { encoding: "utf8" })).toBe("");
});
