import { crc32 } from "node:zlib";

/** Row-major: the value at (i, j) is `data[i * columns + j]`. */
export interface Matrix {
  rows: number;
  columns: number;
  data: Float32Array;
}

/** The same layout in float64, for what is derived from a `Matrix`. */
export interface Matrix64 {
  rows: number;
  columns: number;
  data: Float64Array;
}

export function allRows({ rows }: Matrix): readonly number[] {
  return [...Array(rows).keys()];
}

/** A copy of the given rows, in the given order. */
export function selectRows(matrix: Matrix, indices: readonly number[]): Matrix {
  const { rows, columns } = matrix;
  checkIndices(indices, rows);
  const data = new Float32Array(indices.length * columns);
  indices.forEach((row, i) => {
    data.set(matrix.data.subarray(row * columns, (row + 1) * columns), i * columns);
  });
  return { rows: indices.length, columns, data };
}

/** Typed arrays ignore a bad index, which would turn into a wrong number far from its cause. */
export function checkIndices(indices: ArrayLike<number>, count: number, name = "Row"): void {
  for (let i = 0; i < indices.length; i++) {
    const index = indices[i];
    if (!Number.isInteger(index) || index < 0 || index >= count) {
      throw new RangeError(`${name} ${index} is not an integer from 0 to ${count - 1}.`);
    }
  }
}

/** For each of the `chosen` rows, the place of the first that holds the same bits: its own, unless it is a duplicate. */
export function findOriginals(matrix: Matrix, chosen = allRows(matrix)): Int32Array {
  const { columns, data } = matrix;
  const bytesOf = (place: number): Uint8Array =>
    new Uint8Array(data.buffer, data.byteOffset + 4 * chosen[place] * columns, 4 * columns);
  const placesByHash = new Map<number, number[]>();
  return Int32Array.from(chosen, (_, place) => {
    const hash = crc32(bytesOf(place));
    const candidates = placesByHash.get(hash) ?? [];
    const original = candidates.find((other) => Buffer.compare(bytesOf(other), bytesOf(place)) === 0);
    if (original === undefined) placesByHash.set(hash, [...candidates, place]);
    return original ?? place;
  });
}
