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

/** Largest first, by the QL algorithm with Wilkinson shifts, in the form without square roots (Pal, Walker and Kahan). */
export function tridiagonalEigenvalues({ diagonal, offDiagonal }: Tridiagonal): Float64Array {
  const n = diagonal.length;
  let norm = 0;
  for (let i = 0; i < n; i++)
    norm = Math.max(norm, Math.abs(diagonal[i]), i > 0 ? Math.abs(offDiagonal[i - 1]) : 0);
  if (!Number.isFinite(norm))
    throw new RangeError(`Cannot take the spectrum of a matrix that holds ${norm}.`);
  // Squares must neither overflow nor vanish. A power of two rounds nothing.
  const unit = norm === 0 ? 1 : 2 ** Math.floor(Math.log2(norm));
  const d = diagonal.map((value) => value / unit);
  const squares = offDiagonal.map((value) => (value / unit) ** 2);
  const negligible = Number.EPSILON ** 2;

  for (let first = 0; first < n; first++) {
    for (let sweeps = 0; ; sweeps++) {
      let last = first;
      while (last < n - 1 && squares[last] > negligible) last++;
      if (last === first) break;
      if (sweeps === MAX_SWEEPS) throw new Error(`Eigenvalue ${first} of ${n} did not converge.`);
      sweep(d, squares, first, last);
    }
  }
  return d
    .map((value) => value * unit)
    .sort()
    .reverse();
}

/** One QL step on the unreduced block `first` to `last`. `squares`, `cos2` and `sin2` are squares of the usual values. */
function sweep(d: Float64Array, squares: Float64Array, first: number, last: number): void {
  const halfGap = (d[first + 1] - d[first]) / 2;
  const root = Math.sqrt(halfGap * halfGap + squares[first]);
  const shift = d[first] - squares[first] / (halfGap + (halfGap < 0 ? -root : root));
  let cos2 = 1;
  let sin2 = 0;
  let gamma = d[last] - shift;
  let pivot2 = gamma * gamma;
  for (let i = last - 1; i >= first; i--) {
    const below = squares[i];
    const radius2 = pivot2 + below;
    if (i + 1 < last) squares[i + 1] = sin2 * radius2;
    const lastCos2 = cos2;
    const lastGamma = gamma;
    cos2 = pivot2 / radius2;
    sin2 = below / radius2;
    gamma = cos2 * (d[i] - shift) - sin2 * lastGamma;
    d[i + 1] = lastGamma + (d[i] - gamma);
    // γ² / cos², with a division that need not wait for γ; or its limit.
    pivot2 = cos2 > 1e-100 ? gamma * (gamma * (radius2 / pivot2)) : lastCos2 * below;
  }
  squares[first] = sin2 * pivot2;
  d[first] = shift + gamma;
}
