import { spawnSync } from "node:child_process";
import { readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { alone } from "../../src/formats/alone.js";
import { Appender } from "../../src/formats/appending.js";
import { writeWhole } from "../../src/formats/writing.js";
import { scratch } from "../support/files.js";

const ELSEWHERE = "00000000-1-00000000";

/** The mark of a run on another machine, whose clock is decades behind. */
async function foreignMark(out: string) {
  const own = await alone(out, "job", async () => readdirSync(out)[0]);
  const mark = join(out, own.replace(/\w+-\d+-\w+$/, ELSEWHERE));
  writeFileSync(mark, "");
  utimesSync(mark, 0, 0);
  return mark;
}

test("runs that start together never overlap", async () => {
  const out = scratch();
  const inside: number[] = [];
  let count = 0;
  const work = async () => {
    inside.push(++count);
    await sleep(20);
    count--;
  };
  await Promise.all([1, 2, 3, 4].map(() => alone(out, "job", work)));
  expect(inside).toEqual([1, 1, 1, 1]);
});

test("a run is seen to be alive while its main thread is busy", async () => {
  const out = scratch();
  await alone(out, "job", async () => {
    await sleep(600);
    const module = JSON.stringify(new URL("../../dist/formats/alone.js", import.meta.url));
    const script = `await (await import(${module})).alone(process.argv[1], "job", async () => {})`;
    const { stderr } = spawnSync(process.execPath, ["--input-type=module", "--eval", script, out]);
    expect(String(stderr)).toContain(`Another run of job (process ${process.pid})`);
  });
});

test("the mark of a run that died on another machine is dropped after 15 seconds of silence", async () => {
  const out = scratch();
  await foreignMark(out);
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 5000));
  onTestFinished(() => clock.mockRestore());
  await alone(out, "job", async () => {});
  expect(now).toBeGreaterThan(15_000);
  expect(readdirSync(out)).toEqual([]);
});

test("a live run on another machine keeps its mark, whatever its clock says", async () => {
  const out = scratch();
  const mark = await foreignMark(out);
  let beats = 0;
  const heart = setInterval(() => utimesSync(mark, ++beats, beats), 30);
  onTestFinished(() => clearInterval(heart));
  await expect(alone(out, "job", async () => {})).rejects.toThrow("process 1 of another machine");
  expect(readdirSync(out)).toHaveLength(1);
});

test.runIf(process.platform === "linux")("a container with this hostname is another machine", async () => {
  const { writerTag } = await import("../../src/formats/writers.js");
  const ended = writerTag().replace(`-${process.pid}-`, `-${spawnSync("true").pid}-`);
  expect((await import("../../src/formats/writers.js")).hasEnded(ended)).toBe(true);
  vi.resetModules();
  vi.doMock("node:fs", async (real) => ({ ...(await real()), readlinkSync: () => "pid:[1]" }));
  onTestFinished(() => vi.doUnmock("node:fs"));
  expect((await import("../../src/formats/writers.js")).hasEnded(ended)).toBe(false);
});

test.each<[string, (path: string, lose: () => void) => Promise<void>]>([
  ["before an append", (path, lose) => (lose(), new Appender(path).append([{}]))],
  ["before a write", (path, lose) => (lose(), writeWhole(path, "a"))],
  [
    "during a write",
    (path, lose) =>
      writeWhole(
        path,
        (function* () {
          yield "a";
          lose();
        })(),
      ),
  ],
])("a run that loses its mark %s stops, and writes nothing", async (_, write) => {
  const out = scratch();
  const run = alone(out, "job", () => {
    const mark = join(out, readdirSync(out)[0]);
    return write(join(out, "a"), () => rmSync(mark));
  });
  await expect(run).rejects.toThrow(/another took over/);
  expect(readdirSync(out)).toEqual([]);
});

test("another machine's unfinished file is removed once it is a day old", async () => {
  const out = scratch();
  for (const [name, hours] of Object.entries({ old: 25, recent: 23 })) {
    const [path, date] = [join(out, `${name}.${ELSEWHERE}.incomplete`), new Date(Date.now() - hours * 3.6e6)];
    writeFileSync(path, "");
    utimesSync(path, date, date);
  }
  await writeWhole(join(out, "a"), "");
  expect(readdirSync(out)).toEqual(["a", `recent.${ELSEWHERE}.incomplete`]);
});
