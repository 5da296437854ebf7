import type { InferenceSession } from "onnxruntime-node";
import { Graph } from "../graph/builder.js";
import { loadRuntime } from "../graph/runtime.js";
import type { Matrix64 } from "./matrix.js";

/** Smaller blocks waste less above the diagonal; larger ones keep the kernel busier. */
const BLOCK_ROWS = 192;

let session: Promise<InferenceSession> | undefined;

/** A Bᵀ, in float64. */
export async function multiplyTransposed(a: Matrix64, b: Matrix64): Promise<Matrix64> {
  const { Tensor } = await loadRuntime();
  session ??= createSession();
  const feeds = {
    a: new Tensor("float64", a.data, [a.rows, a.columns]),
    b: new Tensor("float64", b.data, [b.rows, b.columns]),
  };
  const { product } = await (await session).run(feeds);
  return { rows: a.rows, columns: b.rows, data: product.data as Float64Array };
}

/** X Xᵀ, exactly symmetric. Only the blocks on and below the diagonal are multiplied. */
export async function rowProducts(matrix: Matrix64): Promise<Float64Array> {
  const n = matrix.rows;
  const products = new Float64Array(n * n);
  for (let start = 0; start < n; start += BLOCK_ROWS) {
    const end = Math.min(start + BLOCK_ROWS, n);
    const block = await multiplyTransposed(rowRange(matrix, start, end), rowRange(matrix, 0, end));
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

async function createSession(): Promise<InferenceSession> {
  const graph = new Graph();
  const a = graph.input("a", "float64", ["m", "k"]);
  const b = graph.input("b", "float64", ["n", "k"]);
  graph.output("product", graph.op("Gemm", [a, b], { transB: 1 }), "float64");
  const runtime = await loadRuntime();
  // One thread, since each layer already has a worker. No arena, which would hold its peak for good.
  return runtime.InferenceSession.create(graph.encode(), {
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    enableCpuMemArena: false,
  });
}
