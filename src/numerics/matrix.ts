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

/** For each row, the first row that holds the same bits: itself, unless it is a duplicate. */
export function findOriginals({ rows, columns, data }: Matrix): Int32Array {
  const bits = new Int32Array(data.buffer, data.byteOffset, data.length);
  const bytesOf = (row: number): Uint8Array =>
    new Uint8Array(data.buffer, data.byteOffset + 4 * row * columns, 4 * columns);
  const rowsByHash = new Map<number, number[]>();
  const originals = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    let hash = 0;
    for (let at = row * columns, end = at + columns; at < end; at++) {
      hash = Math.imul(hash ^ bits[at] ^ (hash >>> 15), 0x9e3779b1);
    }
    const candidates = rowsByHash.get(hash) ?? [];
    const original = candidates.find((other) => Buffer.compare(bytesOf(other), bytesOf(row)) === 0);
    originals[row] = original ?? row;
    if (original === undefined) rowsByHash.set(hash, [...candidates, row]);
  }
  return originals;
}
