import { kernel } from "./kernel.js";
import type { Matrix64 } from "./matrix.js";

/** Smaller blocks waste less above the diagonal; larger ones keep the kernel busier. */
const BLOCK_ROWS = 192;

/** A Bᵀ */
export const multiplyTransposed = kernel(["a", "b"], (graph, { a, b }) =>
  graph.op("Gemm", [a, b], { transB: 1 }),
);

/** X Xᵀ, exactly symmetric. Only the blocks on and below the diagonal are multiplied. */
export async function rowProducts(matrix: Matrix64): Promise<Float64Array> {
  const n = matrix.rows;
  const products = new Float64Array(n * n);
  for (let start = 0; start < n; start += BLOCK_ROWS) {
    const end = Math.min(start + BLOCK_ROWS, n);
    const block = await multiplyTransposed({ a: rowRange(matrix, start, end), b: rowRange(matrix, 0, end) });
    for (let i = start; i < end; i++) products.set(rowRange(block, i - start, i - start + 1).data, i * n);
  }
  mirrorLowerTriangle(products, n);
  return products;
}

/** A view of rows `start` up to, and not including, `end`. */
export function rowRange({ columns, data }: Matrix64, start: number, end: number): Matrix64 {
  return { rows: end - start, columns, data: data.subarray(start * columns, end * columns) };
}

/** Rows to read side by side when writing columns, so that each write fills whole cache lines. */
const STRIP = 8;

export function transpose({ rows, columns, data }: Matrix64): Matrix64 {
  const result = new Float64Array(data.length);
  for (let start = 0; start < rows; start += STRIP) {
    const end = Math.min(start + STRIP, rows);
    for (let j = 0; j < columns; j++) {
      for (let i = start; i < end; i++) result[j * rows + i] = data[i * columns + j];
    }
  }
  return { rows: columns, columns: rows, data: result };
}

function mirrorLowerTriangle(data: Float64Array, n: number): void {
  for (let start = 0; start < n; start += STRIP) {
    const end = Math.min(start + STRIP, n);
    for (let j = 0; j < end; j++) {
      for (let i = Math.max(start, j + 1); i < end; i++) data[j * n + i] = data[i * n + j];
    }
  }
}
