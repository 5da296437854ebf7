import { kernel } from "./kernel.js";
import type { Matrix64 } from "./matrix.js";

/** Smaller blocks waste less above the diagonal; larger ones keep the kernel busier. */
const BLOCK_ROWS = 64;

/** A Bᵀ */
export const multiplyTransposed = kernel(["a", "b"], (graph, { a, b }) =>
  graph.op("Gemm", [a, b], { transB: 1 }),
);

/** X Xᵀ, exactly symmetric, from slabs of X's columns. Only the blocks on and below the diagonal are multiplied. */
export async function rowProducts(slabs: Iterable<Matrix64>, n: number): Promise<Float64Array> {
  const products = new Float64Array(n * n);
  for (const slab of slabs) {
    for (let start = 0; start < n; start += BLOCK_ROWS) {
      // The runtime repacks B and reads A in place, so B is the small one.
      const b = rowRange(slab, start, Math.min(start + BLOCK_ROWS, n));
      addBlock(products, n, start, await multiplyTransposed({ a: rowRange(slab, start, n), b }));
    }
  }
  mirrorLowerTriangle(products, n);
  return products;
}

/** The block's corner is on the diagonal, at `start`. */
function addBlock(products: Float64Array, n: number, start: number, { rows, columns, data }: Matrix64): void {
  for (let i = 0, from = 0; i < rows; i++) {
    for (let j = 0, to = (start + i) * n + start; j < columns; j++) products[to++] += data[from++];
  }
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
