import { appendFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import sharp from "sharp";
import { expect, test } from "vitest";
import { openNpy } from "../../src/formats/npy.js";
import { openSafetensors } from "../../src/formats/safetensors.js";
import { LARGEST } from "../../src/largest.js";
import { Blocks } from "../../src/report/payload/blocks.js";
import { Gallery } from "../../src/report/payload/pictures.js";
import { readText } from "../../src/text.js";
import { readTraces } from "../../src/traces/records.js";
import { readPicture } from "../../src/vision/picture.js";
import { scratch } from "../support/files.js";

/** A file that begins so and is then 8 GB of nothing, which takes no room. To read it all would not end in time. */
function huge(name: string, start: string | Buffer) {
  const path = join(scratch(), name);
  writeFileSync(path, start);
  truncateSync(path, 8e9);
  return path;
}

function small(name: string, content: string | Buffer) {
  writeFileSync((name = join(scratch(), name)), content);
  return name;
}

test.each<[RegExp, () => unknown]>([
  [
    /line 2: this record has over 64,000,000 characters/,
    () => readTraces(huge("a.jsonl", '{"question": "a"}\n{"a": "')),
  ],
  [/line 2: this row has over 64,000,000 characters/, () => readTraces(huge("a.csv", "question\n"))],
  [/is over 500.0 MB, too much to read whole/, () => readText(huge("tokenizer.json", "{"))],
  [/nests more than 100/, () => readTraces(small("a.jsonl", `{"a": ${"[".repeat(1e5)}`))],
  [
    /"response" has over 4,000,000 characters/,
    () =>
      readTraces(small("a.jsonl", JSON.stringify({ question: "?", response: "a".repeat(LARGEST.text + 1) }))),
  ],
  [/not a valid safetensors file/, () => openSafetensors(huge("a.safetensors", Buffer.from([0, 0, 0, 255])))],
  [/not a .npy file/, () => openNpy(huge("a.npy", Buffer.from("\x93NUMPY\x02\0\0\0\0\xff", "latin1")))],
  [/a.png is over 200.0 MB/, () => readPicture(huge("a.png", "\x89PNG"))],
  [
    /a.png is a Git LFS pointer/,
    () => readPicture(small("a.png", "version https://git-lfs.github.com/spec/v1\n")),
  ],
])("too much is refused with %s", { timeout: 30_000 }, async (message, read) => {
  await expect(async () => read()).rejects.toThrow(message);
});

test("an image of too many pixels is refused from its header", async () => {
  const png = await sharp({ create: { width: 1, height: 1, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  png.writeUInt32BE(10_001, 16);
  png.writeUInt32BE(10_000, 20);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  await expect(readPicture(small("a.png", png))).rejects.toThrow(/a.png is over 100,000,000 pixels/);
});

test("a report leaves out a picture that is over the limit, though it could be decoded", async () => {
  const png = await sharp({ create: { width: 1, height: 1, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  const [gallery, path] = [new Gallery(), small("a.png", png)];
  await gallery.add(dirname(path), path, true);
  truncateSync(path, LARGEST.imageFile + 1);
  expect(await gallery.pack(new Blocks(), 1e6)).toMatchObject({ shown: 0, unreadable: 1 });
});

test("a text at the limit is read whole, wherever the file's parts end", async () => {
  const response = '😀\\"\n{'.repeat(LARGEST.text / 6);
  const path = small("a.jsonl", "");
  for (const id of ["a", "ab"])
    appendFileSync(path, `${JSON.stringify({ id, question: "?", response })}\r\n`);
  expect((await readTraces(path)).map((trace) => trace.response === response)).toEqual([true, true]);
});
