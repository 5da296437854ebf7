import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Blocks } from "../../src/report/payload/blocks.js";
import { Gallery } from "../../src/report/payload/pictures.js";
import { scratch } from "../support/files.js";
import { drawDiagram } from "../support/traced-stores.js";

test("pictures fill no more than their room, key ones first, and the rest are counted", async () => {
  const [store, gallery, blocks] = [scratch(), new Gallery(), new Blocks()];
  const keys: string[] = [];
  for (let seed = 0; seed < 24; seed++) {
    const path = join(store, `${seed}.png`);
    writeFileSync(path, await drawDiagram(seed));
    const id = await gallery.add(store, path, seed % 6 === 5);
    if (seed % 6 === 5) keys.push(id);
  }
  const { shown, leftOut } = await gallery.pack(blocks, 30_000);
  expect(blocks.size).toBeLessThanOrEqual(30_000);
  expect(blocks.elements()).toHaveLength(shown);
  expect(leftOut).toBe(24 - shown);
  expect(leftOut).toBeGreaterThan(0);
  for (const id of keys) expect(blocks.elements().some(({ text }) => text.includes(id))).toBe(true);
});

test("a picture that is missing, damaged or outside its store is counted and left out", async () => {
  const [store, elsewhere, gallery] = [scratch(), join(scratch(), "private.png"), new Gallery()];
  writeFileSync(elsewhere, await drawDiagram(0));
  symlinkSync(elsewhere, join(store, "link.png"));
  writeFileSync(join(store, "damaged.png"), "not a picture");
  for (const name of ["link", "damaged", "missing"])
    await gallery.add(store, join(store, `${name}.png`), true);
  expect(await gallery.pack(new Blocks(), 1e6)).toEqual({ shown: 0, leftOut: 0, unreadable: 3 });
});
