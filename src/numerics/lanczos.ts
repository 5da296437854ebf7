import type { Random } from "./random.js";
import { tridiagonalEigenvalues } from "./spectrum.js";
import type { Tridiagonal } from "./tridiagonal.js";
import { addScaled, dot, normalise } from "./vector.js";

export interface Eigenpair {
  value: number;
  /** Of unit length. */
  vector: Float64Array;
}

/**
 * The largest ‖A v − λ v‖ / λ accepted. The error of v is this over the relative gap to the next eigenvalue.
 */
const TOLERANCE = 1e-10;

/**
 * The largest eigenpair of a positive semi-definite matrix that is orthogonal to the `known` eigenvectors, by
 * Lanczos with full reorthogonalisation. One run cannot see that an eigenvalue is repeated, so each pair has
 * a run of its own. Returns null if all that is left is below `floor`.
 */
export function nextEigenpair(
  matrix: Float64Array,
  n: number,
  { known, floor, random }: { known: Float64Array[]; floor: number; random: Random },
): Eigenpair | null {
  const dimensions = n - known.length;
  const diagonal = new Float64Array(dimensions);
  const offDiagonal = new Float64Array(dimensions);
  const basis: Float64Array[] = [];
  let next: Float64Array = Float64Array.from({ length: n }, () => random() - 0.5);
  orthonormalise(next, known);

  for (let size = 1; size <= dimensions; size++) {
    const current = next;
    basis.push(current);
    next = multiplySymmetric(matrix, current);
    diagonal[size - 1] = dot(next, current);
    offDiagonal[size - 1] = orthonormalise(next, [...known, ...basis]);

    const ritz = topEigenpair({ diagonal: diagonal.slice(0, size), offDiagonal: offDiagonal.slice(0, size) });
    const residual = offDiagonal[size - 1] * Math.abs(ritz.vector[size - 1]);
    // A random start has only 1/√n of any eigenvector, so a small Ritz value alone does not show that none is
    // left.
    if (ritz.value <= floor && residual <= floor / n) return null;
    if (residual <= TOLERANCE * ritz.value || size === dimensions) {
      const vector = new Float64Array(n);
      basis.forEach((direction, i) => {
        addScaled(vector, ritz.vector[i], direction);
      });
      return ritz.value > floor ? { value: ritz.value, vector } : null;
    }
  }
  return null;
}

/**
 * Gram-Schmidt, twice, as once leaves too much after heavy cancellation. Returns the length that was left.
 */
function orthonormalise(vector: Float64Array, basis: Float64Array[]): number {
  for (let pass = 0; pass < 2; pass++) {
    for (const direction of basis) addScaled(vector, -dot(vector, direction), direction);
  }
  return normalise(vector);
}

/**
 * Inverse iteration, shifted just past the top eigenvalue: σI − T is then positive definite and needs no
 * pivoting.
 */
function topEigenpair(tridiagonal: Tridiagonal): Eigenpair {
  const { diagonal, offDiagonal } = tridiagonal;
  const size = diagonal.length;
  const values = tridiagonalEigenvalues(tridiagonal);
  const norm = Math.max(values[0], -values[size - 1]);
  const vector = new Float64Array(size).fill(1);
  if (size === 1) return { value: values[0], vector };

  const pivots = diagonal.map((entry) => values[0] + 1e-12 * norm - entry);
  for (let i = 1; i < size; i++) pivots[i] -= offDiagonal[i - 1] ** 2 / pivots[i - 1];
  for (let pass = 0; pass < 4; pass++) {
    for (let i = 1; i < size; i++) vector[i] += (offDiagonal[i - 1] * vector[i - 1]) / pivots[i - 1];
    vector[size - 1] /= pivots[size - 1];
    for (let i = size - 2; i >= 0; i--) vector[i] = (vector[i] + offDiagonal[i] * vector[i + 1]) / pivots[i];
    normalise(vector);
  }
  return { value: values[0], vector };
}

/** A x from the lower triangle, two rows at a time so that they share their loads. */
function multiplySymmetric(a: Float64Array, x: Float64Array): Float64Array {
  const n = x.length;
  const product = new Float64Array(n);
  if (n % 2 === 1) product[0] = a[0] * x[0];
  for (let i = n % 2; i < n; i += 2) {
    const upper = i * n;
    const lower = upper + n;
    const x0 = x[i];
    const x1 = x[i + 1];
    let total0 = a[upper + i] * x0 + a[lower + i] * x1;
    let total1 = a[lower + i] * x0 + a[lower + i + 1] * x1;
    for (let j = 0; j < i; j++) {
      const a0 = a[(upper + j) | 0];
      const a1 = a[(lower + j) | 0];
      total0 += a0 * x[j];
      total1 += a1 * x[j];
      product[j] += a0 * x0 + a1 * x1;
    }
    product[i] = total0;
    product[i + 1] = total1;
  }
  return product;
}
