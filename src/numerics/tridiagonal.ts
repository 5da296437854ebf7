import type { Band } from "./band.js";
import { makeReflector } from "./reflector.js";
import { dot } from "./vector.js";

export interface Tridiagonal {
  diagonal: Float64Array;
  /** Entry i joins rows i and i + 1. As long as `diagonal`; the last entry is ignored. */
  offDiagonal: Float64Array;
}

/**
 * Clears a band's columns one by one, overwriting it. Each reflection fills in a block below the band, whose first
 * column the next reflection clears, and so on off the end of the matrix.
 */
export function tridiagonalise({ n, width, stride, data }: Band): Tridiagonal {
  const v = new Float64Array(width);
  const w = new Float64Array(2 * width);
  for (let sweep = 0; sweep < n - 2; sweep++) {
    for (let column = sweep, start = sweep + 1; start < n - 1; column = start, start += width) {
      const size = Math.min(width, n - start);
      const top = column * stride + start;
      for (let i = 0; i < size; i++) {
        v[i] = data[top + i];
        data[top + i] = 0;
      }
      data[top] = makeReflector(v, size);
      for (let next = column + 1; next < start; next++) reflect(data, next * stride + start, v, size);
      reflectBothSides(data, start * stride + start, stride, v, w, size, Math.min(size + width, n - start));
    }
  }
  return {
    diagonal: Float64Array.from({ length: n }, (_, j) => data[j * stride + j]),
    offDiagonal: Float64Array.from({ length: n }, (_, j) => data[j * stride + j + 1]),
  };
}

/** x −= v (v · x), for the `size` entries from `at`. */
function reflect(data: Float64Array, at: number, v: Float64Array, size: number): void {
  let total = 0;
  for (let i = 0; i < size; i++) total += v[i] * data[(at + i) | 0];
  for (let i = 0; i < size; i++) data[(at + i) | 0] -= total * v[i];
}

/** A −= v wᵀ + w vᵀ on the `size` columns from a diagonal entry, `height` rows down. v is 0 below its `size`. */
function reflectBothSides(
  data: Float64Array,
  corner: number,
  stride: number,
  v: Float64Array,
  w: Float64Array,
  size: number,
  height: number,
): void {
  for (let i = 0; i < height; i++) w[i] = 0;
  for (let j = 0, at = corner; j < size; j++, at += stride) {
    const vj = v[j];
    let total = data[at + j] * vj;
    for (let i = j + 1; i < size; i++) {
      const value = data[(at + i) | 0];
      w[i] += value * vj;
      total += value * v[i];
    }
    w[j] += total;
    for (let i = size; i < height; i++) w[i] += data[(at + i) | 0] * vj;
  }
  const half = dot(w, v, size) / 2;
  for (let i = 0; i < size; i++) w[i] -= half * v[i];
  for (let j = 0, at = corner; j < size; j++, at += stride) {
    const vj = v[j];
    const wj = w[j];
    for (let i = j; i < size; i++) data[(at + i) | 0] -= w[i] * vj + v[i] * wj;
    for (let i = size; i < height; i++) data[(at + i) | 0] -= w[i] * vj;
  }
}
