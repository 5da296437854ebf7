import { expect, onTestFinished, vi } from "vitest";
import { InputError } from "../../src/errors.js";
import { scratch } from "../support/files.js";
import { disk } from "./disk.js";
import { contentsOf, type Files, restore } from "./folders.js";

/** It writes under the working folder, and may return how much new work it did. */
export type Command = () => Promise<number | void>;

/** `npm run test:faults` sets this, to try every moment. */
const IS_THOROUGH = process.env.STEPSCOPE_THOROUGH === "1";
if (IS_THOROUGH) vi.setConfig({ testTimeout: 3_600_000 });

/** `count` of the numbers below `total`, evenly spread, with the last. */
function spread(total: number, count: number) {
  const wanted = IS_THOROUGH ? total : Math.min(count, total);
  return Array.from({ length: wanted }, (_, index) => Math.ceil(((index + 1) * total) / wanted) - 1);
}

/**
 * Runs a command once, noting every state of its output on the way. It is then run from some of those states, as after a
 * kill, and with a disk that fills up at some of its writes. Each time it must end with the same files as the first.
 */
export async function expectToSurvive(command: Command, tries: { kills: number; fullDisks: number }) {
  const home = process.cwd();
  onTestFinished(() => {
    process.chdir(home);
    disk.folder = undefined;
  });
  function enter(changes: Partial<typeof disk> = {}) {
    process.chdir(scratch());
    Object.assign(disk, { folder: process.cwd(), moments: undefined, writes: 0, fullAt: Infinity }, changes);
  }

  const moments: Files[] = [];
  enter({ moments });
  const whole = await command();
  const [expected, writes] = [contentsOf("."), disk.writes];
  expect(Object.keys(expected).length).toBeGreaterThan(0);

  const redone = [];
  for (const moment of spread(moments.length, tries.kills)) {
    enter();
    restore(moments[moment], ".");
    redone.push(await command());
    expect(contentsOf("."), `killed with ${[...moments[moment].keys()].join(", ")}`).toEqual(expected);
  }
  if (typeof whole === "number") {
    // The later the kill, the less is done again.
    expect(whole).toBeGreaterThan(0);
    expect(redone).toEqual(redone.toSorted((a, b) => Number(b) - Number(a)));
    expect(redone.at(-1)).toBe(0);
  }

  for (const fullAt of spread(writes, tries.fullDisks)) {
    enter({ fullAt });
    const error = await command().catch((error: unknown) => error);
    expect(error, `full at write ${fullAt}`).toBeInstanceOf(InputError);
    expect(String(error)).toMatch(/could not be written: its disk is full/);
    disk.fullAt = Infinity;
    const again = await command();
    expect(contentsOf("."), `full at write ${fullAt}`).toEqual(expected);
    if (typeof whole === "number" && fullAt === writes - 1) expect(again).toBeLessThan(whole);
  }
}
