import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nativeResolution } from "../../src/vision/native-resolution.js";
import { readPicture } from "../../src/vision/picture.js";
import { type Filter, resize } from "../../src/vision/resample.js";
import { fixture, scratch } from "../support/files.js";

const references = (folder: string) =>
  readdirSync(fixture(folder))
    .filter((name) => name.endsWith(".rgb"))
    .map((name) => name.slice(0, -4));

test.each(references("pictures"))("%s reads as it looks", async (name) => {
  const { data, height, width } = await readPicture(fixture(`pictures/${name}`));
  expect([width, height]).toEqual(name === "turned.jpg" ? [14, 23] : [23, 14]);
  expect([...data]).toEqual([...readFileSync(fixture(`pictures/${name}.rgb`))]);
});

test.each(references("pictures/resized"))(
  "resizing with filter, height and width %s gives torchvision's bytes",
  async (name) => {
    const [filter, height, width] = name.split("-").map(Number);
    const { data } = resize(
      await readPicture(fixture("pictures/wide.png")),
      { height, width },
      filter as Filter,
    );
    expect([...data]).toEqual([...readFileSync(fixture(`pictures/resized/${name}.rgb`))]);
  },
);

test.each([
  ["cut off", readFileSync(fixture("pictures/wide.png")).subarray(0, 500)],
  ["empty", Buffer.alloc(0)],
  ["a drawing", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'],
  ["a web page", "<html>Not found</html>"],
])("a file that is %s is refused by name", async (_, content) => {
  const path = join(scratch(), "figure.png");
  writeFileSync(path, content);
  await expect(readPicture(path)).rejects.toThrow(/the image figure.png cannot be read/);
});

test("Qwen's sizes round halves to even, as Python does", () => {
  const processor = nativeResolution(16, 2).parse({ size: { shortest_edge: 1, longest_edge: 1e7 } });
  expect(processor.layout({ height: 80, width: 112 }).grid).toEqual({ height: 2, width: 4 });
});
