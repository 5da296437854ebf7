import { kernel } from "./kernel.js";
import type { Matrix64 } from "./matrix.js";
import { multiplyTransposed, rowRange } from "./product.js";
import { makeReflector } from "./reflector.js";
import { addScaled, dot } from "./vector.js";

/** A symmetric matrix that is 0 further than `width` from its diagonal. */
export interface Band {
  n: number;
  width: number;
  /** Entry (i, j), for j ≤ i < j + 2 · width, is at `j * stride + i`. That leaves room to fill in below the band. */
  stride: number;
  data: Float64Array;
}

/**
 * A wider band reads the matrix fewer times here, and leaves more to the loops of the second stage. For a small matrix
 * the runtime's calls would cost more than they save, and all of it is the band.
 */
function widthFor(n: number): number {
  return n <= 96 ? n : 8 * Math.ceil(n / 1400);
}

/** The runtime copies every result, so the matrix is brought up to date only after this many panels. */
const PANELS = 8;

const MINUS = { alpha: { float: -1 } };

/** A − Lᵀ R */
const updated = kernel(["a", "l", "r"], (graph, { a, l, r }) =>
  graph.op("Gemm", [l, r, a], { transA: 1, ...MINUS }),
);

/** With B = A − Lᵀ R and Q = I − Yᵀ T Y, the W for which Qᵀ B Q = B − Yᵀ W − Wᵀ Y. */
const partner = kernel(["a", "l", "r", "y", "t"], (graph, { a, l, r, y, t }) => {
  const x = graph.op("Gemm", [t, y], { transA: 1 });
  // X A as (A Xᵀ)ᵀ, since the runtime would repack a second factor.
  const xa = graph.op("Transpose", [graph.op("Gemm", [a, x], { transB: 1 })]);
  const z = graph.op("Gemm", [graph.op("Gemm", [x, l], { transB: 1 }), r, xa], MINUS);
  return graph.op("Gemm", [graph.op("Gemm", [z, x], { transB: 1 }), y, z], { alpha: { float: -0.5 } });
});

/** A band with the same eigenvalues. Each panel of `width` rows is cleared right of the band by as many reflections. */
export async function reduceToBand(symmetric: Float64Array, n: number): Promise<Band> {
  const width = widthFor(n);
  const band: Band = { n, width, stride: 2 * width - 1, data: new Float64Array(2 * width * n) };
  let rest: Matrix64 = { rows: n, columns: n, data: symmetric };
  while (rest.rows > width) rest = await clearPanels(rest, band);
  keepRows(band, rest);
  return band;
}

/** Moves some panels from the top of `a` into the band, and returns the square that is left. */
async function clearPanels(a: Matrix64, band: Band): Promise<Matrix64> {
  const { width } = band;
  const size = a.rows;
  const panels = Math.min(PANELS, Math.ceil(size / width) - 1);
  // The changes that are put off: the true matrix is A − Lᵀ R. Both begin with a row of zeros, so as never to be empty.
  const [left, right] = [zeros(1 + 2 * width * panels, size), zeros(1 + 2 * width * panels, size)];
  let count = 1;
  /** Rows of the true matrix, from the diagonal on. */
  async function current(start: number, end: number): Promise<Matrix64> {
    const l = columnRange(rowRange(left, 0, count), start, end);
    return fromColumn(await updated({ a: rowRange(a, start, end), l, r: rowRange(right, 0, count) }), start);
  }

  for (let start = 0; start < panels * width; start += width) {
    const panel = await current(start, start + width);
    const y = clearPanel(panel, size);
    keepRows(band, panel);
    const t = blockFactor(await multiplyTransposed({ a: y, b: y }));
    const w = await partner({ a, l: rowRange(left, 0, count), r: rowRange(right, 0, count), y, t });
    for (const [first, second] of [
      [y, w],
      [w, y],
    ]) {
      left.data.set(first.data, count * size);
      right.data.set(second.data, count * size);
      count += width;
    }
  }
  return current(panels * width, size);
}

/** Clears a panel right of the band, in place. Returns the reflectors as rows, with zeros in front to make up `size`. */
function clearPanel({ rows, columns, data }: Matrix64, size: number): Matrix64 {
  const reflectors = zeros(rows, size);
  for (let i = 0; i < rows && rows + i < columns; i++) {
    const tail = (row: number): Float64Array => data.subarray(row * columns + rows + i, (row + 1) * columns);
    const own = tail(i);
    const v = reflectors.data.subarray((i + 1) * size - own.length, (i + 1) * size);
    v.set(own);
    own[0] = makeReflector(v);
    for (let row = i + 1; row < rows; row++) {
      const other = tail(row);
      addScaled(other, -dot(other, v), v);
    }
  }
  return reflectors;
}

/** From Y Yᵀ, the upper triangle T for which the reflections of Y's rows, in turn, are I − Yᵀ T Y. */
function blockFactor({ rows: size, data: products }: Matrix64): Matrix64 {
  const t = zeros(size, size);
  for (let j = 0; j < size; j++) {
    const withEarlier = products.subarray(j * size);
    for (let i = 0; i < j; i++) t.data[i * size + j] = -dot(t.data.subarray(i * size), withEarlier, j);
    t.data[j * size + j] = 1;
  }
  return t;
}

/** `panel` starts on the diagonal and runs to the last column. */
function keepRows({ n, width, stride, data }: Band, panel: Matrix64): void {
  for (let i = 0, row = n - panel.columns; i < panel.rows; i++, row++) {
    data.set(rowRange(panel, i, i + 1).data.subarray(i, i + width + 1), row * stride + row);
  }
}

function columnRange(matrix: Matrix64, start: number, end: number): Matrix64 {
  const part = zeros(matrix.rows, end - start);
  for (let i = 0, at = 0; i < matrix.rows; i++, at += matrix.columns)
    part.data.set(matrix.data.subarray(at + start, at + end), i * part.columns);
  return part;
}

/** Drops the first columns, in place. */
function fromColumn({ rows, columns, data }: Matrix64, start: number): Matrix64 {
  const kept = columns - start;
  for (let i = 0; i < rows; i++) data.copyWithin(i * kept, i * columns + start, (i + 1) * columns);
  return { rows, columns: kept, data: data.subarray(0, rows * kept) };
}

function zeros(rows: number, columns: number): Matrix64 {
  return { rows, columns, data: new Float64Array(rows * columns) };
}
