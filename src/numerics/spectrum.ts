import { reduceToBand } from "./band.js";
import { type Tridiagonal, tridiagonalise } from "./tridiagonal.js";

const MAX_SWEEPS = 100;

/**
 * All eigenvalues of a symmetric n × n matrix, largest first. It is reduced in two stages (Bischof, Lang and Sun,
 * 2000), so that nearly all the arithmetic is matrix products, which the runtime does twenty times as fast as a loop.
 */
export async function eigenvalues(symmetric: Float64Array, n: number): Promise<Float64Array> {
  if (symmetric.length !== n * n) throw new RangeError(`${symmetric.length} values are not ${n} × ${n}.`);
  return tridiagonalEigenvalues(tridiagonalise(await reduceToBand(symmetric, n)));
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
