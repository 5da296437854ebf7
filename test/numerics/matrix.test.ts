import { expect, test } from "vitest";
import { findOriginals, selectRows } from "../../src/numerics/matrix.js";

const matrix = { rows: 4, columns: 2, data: Float32Array.of(9, 1, 2, 3, 4, 1, 2, 1, 5).subarray(1) };

test("selects rows in the order given, with repeats", () => {
  expect(selectRows(matrix, [3, 1, 1])).toEqual({
    rows: 3,
    columns: 2,
    data: Float32Array.of(1, 5, 3, 4, 3, 4),
  });
});

test.each([-1, 4, 0.5, NaN])("refuses row %d", (row) => {
  expect(() => selectRows(matrix, [row])).toThrow(`Row ${row} is not an integer from 0 to 3.`);
});

test("finds each row's first copy", () => {
  expect([...findOriginals(matrix)]).toEqual([0, 1, 0, 3]);
});
