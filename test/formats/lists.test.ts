import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { digestOf, ListDigest } from "../../src/formats/digest.js";
import { Groups, withListsOnDisk } from "../../src/formats/lists.js";
import { scratch } from "../support/files.js";

afterEach(() => vi.unstubAllEnvs());

test("lists on disk give back what went in, however their writes interleave", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.jsonValue())), (pairs) =>
      withListsOnDisk(async (newList) => {
        const [list, groups] = [newList(), new Groups(newList)];
        const items = pairs.map(([key, value]) => ({
          key,
          value,
          ids: Int32Array.of(1, -2),
          half: "\ud83d",
        }));
        for (const item of items) {
          list.push(item);
          groups.add(item.key, item);
        }
        expect([[...list], [...list], list.slice(1, 3)]).toEqual([items, items, items.slice(1, 3)]);
        expect(groups.get("b")).toEqual(items.filter(({ key }) => key === "b"));
      }),
    ),
  ));

test("a list that outlives its file cannot read the next one's", async () => {
  const stale = await withListsOnDisk(async (newList) => {
    const list = newList();
    list.push("old");
    return list;
  });
  await withListsOnDisk(async (newList) => {
    newList().push("new");
    expect(() => [...stale]).toThrow();
  });
});

test("a temporary folder that cannot be written to is named, with the way out", async () => {
  vi.stubEnv("TMPDIR", join(scratch(), "gone"));
  await expect(withListsOnDisk(async () => 0)).rejects.toThrow(/gone.*Set TMPDIR/);
});

test("a list's digest is that of the array", () =>
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), (items) => {
      const digest = new ListDigest();
      for (const item of items) digest.add(item);
      expect(digest.digest()).toBe(digestOf(items));
    }),
  ));
