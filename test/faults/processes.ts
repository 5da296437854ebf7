// Kills each long command's real process at random moments until it finishes, and compares its files with those of an
// uninterrupted run; likewise for shares that run at once. Given a folder on a small disk of its own, it
// also fills that disk at random points of each command.
// Usage: tsx test/faults/processes.ts [SMALL_DISK]
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, statfsSync, watch, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { TASKS } from "../../src/judge/prompts.js";
import { packagePath } from "../../src/package.js";
import { sampleRecords } from "../../src/samples/generate.js";
import { contentsOf, filesOf } from "./folders.js";

const smallDisk = process.argv[2] && resolve(process.argv[2]);
const free = () => statfsSync(smallDisk).bavail * statfsSync(smallDisk).bsize;
assert(!smallDisk || free() < 1e8, `${smallDisk} has over 100 MB free, so it is no disk to fill.`);

const root = mkdtempSync(join(tmpdir(), "stepscope-"));
const [data, few, study, judge] = ["data.jsonl", "few.jsonl", "study.yaml", "judge.yaml"].map((name) =>
  join(root, name),
);
const lines = sampleRecords({ count: 24 }).map((record) => `${JSON.stringify(record)}\n`);
writeFileSync(data, lines.join(""));
writeFileSync(few, lines.slice(0, 3).join(""));

const server = createServer(async (request, response) => {
  const isMarking = (await text(request)).includes(JSON.stringify(TASKS.textByRubric).slice(1, -1));
  const verdict = isMarking ? { points: [true], rules: [true] } : { points: ["a"], rules: ["r"] };
  const message = { content: JSON.stringify({ ...verdict, score: 3, correct: true }) };
  response.setHeader("content-type", "application/json");
  setTimeout(() => response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] })), 100);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
writeFileSync(judge, JSON.stringify({ endpoint, model: "judge" }));

const model = packagePath("test/fixtures/checkpoints/llama");
const sections = { extract: { layers: 1, device: "cpu" }, analyze: { only: ["geometry"], workers: 1 } };
writeFileSync(
  study,
  JSON.stringify({ data, evaluate: true, checkpoints: [{ name: "a", model }], ...sections }),
);

/** Each writes to `out`. Those that need an earlier one's output take that of its uninterrupted run. */
const made = (command: string, file = "") => join(root, command, "out", file);
const COMMANDS = {
  generate: ["--model", model, "--data", data, "--max-tokens", "32", "--batch-size", "2", "--device", "cpu"],
  execute: ["--data", few, "--workers", "1"],
  evaluate: ["--data", data, "--judge", judge],
  extract: ["--model", model, "--data", data, "--device", "cpu"],
  export: [made("extract")],
  import: ["--states", made("export", "states.npy"), "--rows", made("export", "rows.jsonl")],
  analyze: [made("extract"), "--only", "geometry", "--workers", "1"],
  run: [study],
};

/** `killAfter` is in milliseconds from when the command first writes, since loading Node is not what is tested. */
async function start(args: string[], cwd: string, killAfter?: number) {
  const child = spawn(process.execPath, [packagePath("dist/cli.js"), ...args, "--out", "out"], {
    cwd,
    stdio: ["ignore", "ignore", "pipe"],
  });
  let began = 0;
  const watcher = watch(cwd, { recursive: true }).once("change", () => {
    began = performance.now();
    if (killAfter !== undefined) setTimeout(() => child.kill("SIGKILL"), killAfter).unref();
  });
  watcher.on("error", () => {});
  const [said, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  watcher.close();
  return { status, said, took: performance.now() - began };
}

/** Kills a run three times, or sooner and afresh until at least one kill has landed. Returns its folder. */
async function killed(runs: string[][], took: number) {
  for (let within = took / 2; within > 0.1; within /= 4) {
    const folder = mkdtempSync(join(root, "killed-"));
    let kills = 0;
    for (let tries = 0; tries < 3; tries++) {
      for (const { status, said } of await Promise.all(
        runs.map((args) => start(args, folder, Math.random() * within)),
      )) {
        assert(status === null || status === 0, said);
        kills += Number(status === null);
      }
    }
    if (kills > 0) return { folder, kills };
  }
  assert.fail(`${runs[0][0]} always ended before it could be killed.`);
}

try {
  for (const [command, options] of Object.entries(COMMANDS)) {
    const args = [command, ...options];
    const clean = join(root, command);
    mkdirSync(clean);
    const whole = await start(args, clean);
    assert.equal(whole.status, 0, whole.said);
    async function finish(folder: string, runs = [args]) {
      for (const last of await Promise.all(runs.map((each) => start(each, folder))))
        assert.equal(last.status, 0, last.said);
      assert.deepEqual(contentsOf(folder), contentsOf(clean));
    }

    const shares = ["1/2", "2/2"].map((shard) => [...args, "--shard", shard]);
    for (const runs of ["generate", "extract"].includes(command) ? [[args], shares] : [[args]]) {
      const { folder, kills } = await killed(runs, whole.took);
      await finish(folder, runs);
      console.log(
        `${command}${runs === shares ? ", in two shares" : ""}: the same files after ${kills} kills`,
      );
    }
    if (!smallDisk) continue;

    const [crowded, ballast] = [
      mkdtempSync(join(smallDisk, "full-")),
      join(smallDisk, `ballast-${process.pid}`),
    ];
    try {
      const size = [...filesOf(clean).values()].reduce((sum, { length }) => sum + length, 0);
      writeFileSync(ballast, Buffer.alloc(free() - Math.floor(Math.random() * 0.9 * size)));
      const { status, said } = await start(args, crowded);
      assert.equal(status, 2, said);
      assert.match(said, /its disk (is full|has .* free)/);
      rmSync(ballast);
      await finish(crowded);
      console.log(`${command}: the same files after ${said.trim().split("\n").at(-1)}`);
    } finally {
      for (const path of [crowded, ballast]) rmSync(path, { recursive: true, force: true });
    }
  }
} finally {
  server.close().closeAllConnections();
  rmSync(root, { recursive: true, force: true });
}
