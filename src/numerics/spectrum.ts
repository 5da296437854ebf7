import { dot } from "./vector.js";

export interface Tridiagonal {
  diagonal: Float64Array;
  /** Entry i joins rows i and i + 1. As long as `diagonal`; the last entry is ignored. */
  offDiagonal: Float64Array;
}

const MAX_SWEEPS = 100;

/** All eigenvalues of a symmetric n × n matrix, largest first. */
export function eigenvalues(symmetric: Float64Array, n: number): Float64Array {
  if (symmetric.length !== n * n) throw new RangeError(`${symmetric.length} values are not ${n} × ${n}.`);
  return tridiagonalEigenvalues(tridiagonalise(symmetric.slice(), n));
}

/** Largest first, by the QL algorithm with implicit Wilkinson shifts. */
export function tridiagonalEigenvalues({ diagonal, offDiagonal }: Tridiagonal): Float64Array {
  const d = diagonal.slice();
  const e = offDiagonal.slice();
  const n = d.length;
  let norm = 0;
  for (let i = 0; i < n; i++) norm = Math.max(norm, Math.abs(d[i]), i > 0 ? Math.abs(e[i - 1]) : 0);
  if (!Number.isFinite(norm))
    throw new RangeError(`Cannot take the spectrum of a matrix that holds ${norm}.`);
  const negligible = Number.EPSILON * norm;

  for (let first = 0; first < n; first++) {
    for (let sweeps = 0; ; sweeps++) {
      let last = first;
      while (last < n - 1 && Math.abs(e[last]) > negligible) last++;
      if (last === first) break;
      if (sweeps === MAX_SWEEPS) throw new Error(`Eigenvalue ${first} of ${n} did not converge.`);
      sweep(d, e, first, last);
    }
  }
  return d.sort().reverse();
}

/**
 * One QL step on the unreduced block `first` to `last`: plane rotations chase a bulge from its foot to its
 * head.
 */
function sweep(d: Float64Array, e: Float64Array, first: number, last: number): void {
  const halfGap = (d[first + 1] - d[first]) / 2;
  const shift = d[first] - e[first] ** 2 / (halfGap + (halfGap < 0 ? -1 : 1) * Math.hypot(halfGap, e[first]));
  let pivot = d[last] - shift;
  let bulge = e[last - 1];
  for (let i = last - 1; i >= first; i--) {
    const radius = Math.sqrt(pivot * pivot + bulge * bulge);
    const cos = radius === 0 ? 1 : pivot / radius;
    const sin = radius === 0 ? 0 : bulge / radius;
    if (i + 1 < last) e[i + 1] = radius;
    const mixed = (d[i] - d[i + 1]) * sin + 2 * cos * e[i];
    d[i] -= sin * mixed;
    d[i + 1] += sin * mixed;
    pivot = cos * mixed - e[i];
    e[i] = pivot;
    if (i > first) {
      bulge = sin * e[i - 1];
      e[i - 1] *= cos;
    }
  }
}

/**
 * Householder reduction, from the last row up, overwriting the lower triangle of `a`. Each reflection
 * I − v vᵀ changes A by −v wᵀ − w vᵀ. That change is put off until the next reflection's pass over A.
 */
function tridiagonalise(a: Float64Array, n: number): Tridiagonal {
  const diagonal = new Float64Array(n);
  const offDiagonal = new Float64Array(n);
  let v = new Float64Array(n);
  let w = new Float64Array(n);
  for (let size = n - 1; size >= 0; size--) {
    const row = a.subarray(size * n, size * n + size + 1);
    for (let j = 0; j <= size; j++) row[j] -= v[size] * w[j] + w[size] * v[j];
    diagonal[size] = row[size];
    if (size === 0) break;

    const reflector = row.slice(0, size);
    offDiagonal[size - 1] = makeReflector(reflector);
    const product = updateAndMultiply(a, n, v, w, reflector);
    const half = dot(product, reflector) / 2;
    for (let j = 0; j < size; j++) product[j] -= half * reflector[j];
    v = reflector;
    w = product;
  }
  return { diagonal, offDiagonal };
}

/** Overwrites x with the v for which (I − v vᵀ) x is zero except for its last entry, and returns that. */
function makeReflector(x: Float64Array): number {
  const axis = x.length - 1;
  const norm = Math.sqrt(dot(x, x));
  // Squares of smaller numbers lose digits to underflow. Products of float32 values never get so small.
  if (norm < 1e-140) {
    x.fill(0);
    return 0;
  }
  const image = x[axis] > 0 ? -norm : norm;
  const scale = 1 / Math.sqrt(norm * (norm + Math.abs(x[axis])));
  x[axis] -= image;
  for (let i = 0; i < x.length; i++) x[i] *= scale;
  return image;
}

/** A −= v wᵀ + w vᵀ on the leading block that x spans, and then A x, in one pass over the lower triangle. */
function updateAndMultiply(
  a: Float64Array,
  n: number,
  v: Float64Array,
  w: Float64Array,
  x: Float64Array,
): Float64Array<ArrayBuffer> {
  const product = new Float64Array(x.length);
  for (let i = 0; i < x.length; i++) {
    // Rows come in threes, which share their loads of v, w and x up to the first one's diagonal.
    const first = i - (i % 3);
    const shared = first + 3 <= x.length ? first : 0;
    if (i === shared && i > 0) updateThreeRows(a, n, i, v, w, x, product);
    for (let j = shared; j <= i; j++) {
      const value = a[i * n + j] - v[i] * w[j] - w[i] * v[j];
      a[i * n + j] = value;
      product[i] += value * x[j];
      if (j < i) product[j] += value * x[i];
    }
  }
  return product;
}

/** The same for rows i to i + 2, left of column i. */
function updateThreeRows(
  a: Float64Array,
  n: number,
  i: number,
  v: Float64Array,
  w: Float64Array,
  x: Float64Array,
  product: Float64Array,
): void {
  const [v0, v1, v2] = [v[i], v[i + 1], v[i + 2]];
  const [w0, w1, w2] = [w[i], w[i + 1], w[i + 2]];
  const [x0, x1, x2] = [x[i], x[i + 1], x[i + 2]];
  let total0 = 0;
  let total1 = 0;
  let total2 = 0;
  for (let j = 0, start = i * n; j < i; j++) {
    const at0 = (start + j) | 0;
    const at1 = (at0 + n) | 0;
    const at2 = (at1 + n) | 0;
    const vj = v[j];
    const wj = w[j];
    const xj = x[j];
    const a0 = a[at0] - v0 * wj - w0 * vj;
    const a1 = a[at1] - v1 * wj - w1 * vj;
    const a2 = a[at2] - v2 * wj - w2 * vj;
    product[j] += a0 * x0 + a1 * x1 + a2 * x2;
    a[at0] = a0;
    a[at1] = a1;
    a[at2] = a2;
    total0 += a0 * xj;
    total1 += a1 * xj;
    total2 += a2 * xj;
  }
  product[i] = total0;
  product[i + 1] = total1;
  product[i + 2] = total2;
}
