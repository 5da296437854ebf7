import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readFloats } from "../../src/formats/binary.js";
import { openNpy } from "../../src/formats/npy.js";
import { scratch } from "../support/files.js";

function file(bytes: Uint8Array) {
  const path = join(scratch(), "x.npy");
  writeFileSync(path, bytes);
  return path;
}

test.each([
  ["float16", [0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00], [1, -2.5, 2 ** -24, 65504, -Infinity, NaN]],
  ["bfloat16", [0x3f80, 0xc020, 0x0001, 0x7f80], [1, -2.5, 2 ** -133, Infinity]],
] as const)("%s is widened exactly", (type, bits, values) => {
  expect([
    ...readFloats(file(new Uint8Array(Uint16Array.from(bits).buffer)), type, [0], bits.length),
  ]).toEqual(values);
});

function npy(descr: string, fortran: string, dataBytes: number) {
  const header = `{'descr': '${descr}', 'fortran_order': ${fortran}, 'shape': (2, 3), }`.padEnd(117) + "\n";
  return file(
    Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"), Buffer.alloc(dataBytes)]),
  );
}

test("a .npy header is read, and one that would be misread is refused", () => {
  expect(openNpy(npy("<f8", "False", 48))).toEqual({ type: "float64", shape: [2, 3], offset: 128 });
  expect(() => openNpy(npy("<f8", "False", 47))).toThrow(/cut off/);
  expect(() => openNpy(npy("<f4", "True", 24))).toThrow(/Fortran order/);
  expect(() => openNpy(npy(">f4", "False", 24))).toThrow(/holds >f4/);
  expect(() => openNpy(file(Buffer.from("PK\x03\x04 an .npz archive")))).toThrow(/not a .npy file/);
});
