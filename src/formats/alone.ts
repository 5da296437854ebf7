import { existsSync } from "node:fs";
import { open, readdir, rm, rmdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { InputError } from "../errors.js";
import { parseShare, type Share } from "../share.js";
import { digestOf } from "./digest.js";
import { isGone, underMark } from "./marks.js";
import { writingTo } from "./unfinished.js";
import { describeWriter, hasEnded, writerTag } from "./writers.js";

/** In milliseconds: how often a run touches its mark, and how long an untouched mark is watched before it is dropped. */
const BEAT = 500;
const SILENCE = 15_000;

/** How a mark's name ends: with the share and the writer's tag. */
const HOLDER = /^(\d+)of(\d+)-(.+)$/;

/** On a thread of its own, since one call to the model can hold the main thread for minutes. */
const HEART = `
const { utimes } = require("node:fs");
const { workerData: mark } = require("node:worker_threads");
const beat = () => utimes(mark, new Date(), new Date(), () => {});
beat();
setInterval(beat, ${BEAT});`;

/**
 * Does `work` unless another run is doing the same `job` in `folder`, on this machine or another. Each run marks its
 * presence with a file of its own, which a kill cannot leave standing in the way: see `outlast`. Shares of one division
 * go side by side.
 */
export async function alone<Result>(
  folder: string,
  job: string,
  work: () => Promise<Result>,
  share: Share = parseShare(),
): Promise<Result> {
  const prefix = `.stepscope-running-${digestOf(job).slice(0, 8)}-`;
  const own = `${prefix}${share.index}of${share.count}-${writerTag()}`;
  const mark = resolve(folder, own);
  const isNew = !existsSync(folder);
  let heart: Worker | undefined;
  let start: NodeJS.Timeout | undefined;
  try {
    for (;;) {
      await writingTo(mark, () => writeFile(mark, ""));
      const rivals = (await readdir(folder)).flatMap((name) => {
        const parts = name.startsWith(prefix) && name !== own && HOLDER.exec(name.slice(prefix.length));
        if (!parts) return [];
        const [index, count] = [Number(parts[1]), Number(parts[2])];
        return count === share.count && index !== share.index ? [] : [{ name, index, count, tag: parts[3] }];
      });
      if (rivals.length === 0) break;
      // Two runs that start together both step back, and come again at different times.
      await rm(mark, { force: true });
      const areGone = await Promise.all(rivals.map(({ name, tag }) => outlast(join(folder, name), tag)));
      const rival = rivals.find((_, index) => !areGone[index]);
      if (rival) {
        const part = rival.count > 1 ? `share ${rival.index}/${rival.count}, ` : "";
        throw new InputError(
          `Another run of ${job} (${part}${describeWriter(rival.tag)}) is writing to ${folder}. Wait for it, or choose another --out.`,
        );
      }
      await sleep(Math.random() * 50);
    }
    start = setTimeout(
      () => (heart = new Worker(HEART, { eval: true, execArgv: [], workerData: mark })),
      BEAT,
    );
    return await underMark(mark, work);
  } finally {
    clearTimeout(start);
    await heart?.terminate();
    await rm(mark, { force: true }).catch(() => undefined);
    // A run that was refused leaves no empty folder behind.
    if (isNew) await rmdir(folder).catch(() => undefined);
  }
}

/**
 * False as soon as a mark is touched. True once it is gone, or is removed here because its run has ended. Its date
 * says nothing, since clocks differ.
 */
async function outlast(mark: string, tag: string): Promise<boolean> {
  const began = performance.now();
  const first = await touched(mark);
  if (first === undefined) return true;
  while (!hasEnded(tag) && performance.now() - began < SILENCE) {
    await sleep(BEAT / 5);
    const latest = await touched(mark);
    if (latest !== first) return latest === undefined;
  }
  await rm(mark, { force: true });
  return true;
}

/** Opened, because NFS answers a plain stat from its cache. */
async function touched(mark: string): Promise<number | undefined> {
  try {
    const file = await open(mark);
    return (await file.stat().finally(() => file.close())).mtimeMs;
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
}
