import { centre, isRoundingNoise, type Centred } from "./centring.js";
import type { Matrix } from "./matrix.js";
import { rowProducts, transpose } from "./product.js";
import { eigenvalues } from "./spectrum.js";
import { dot, sum } from "./vector.js";

/**
 * With λ the eigenvalues of the rows' covariance and p = λ / Σλ. A rank is null where all rows are the same.
 */
export interface Geometry {
  /** The mean Euclidean distance of the rows from their centroid. */
  distance: number;
  /** exp(−Σ p ln p) */
  erank: number | null;
  /** The participation ratio, (Σλ)² / Σλ². */
  id: number | null;
}

export async function geometry(matrix: Matrix): Promise<Geometry> {
  const centred = centre(matrix);
  if (isRoundingNoise(centred.squaredDeviations, centred.squaredNorms)) {
    return { distance: 0, erank: null, id: null };
  }
  const spectrum = await scatterSpectrum(centred);
  const total = sum(spectrum);
  const shares = spectrum.map((value) => value / total).filter((share) => share > 0);
  return {
    distance: sum(centred.squaredDeviations.map(Math.sqrt)) / matrix.rows,
    erank: Math.exp(-dot(shares, shares.map(Math.log))),
    id: 1 / dot(shares, shares),
  };
}

/** The min(rows, columns) largest eigenvalues of XᵀX, largest first: those of the covariance, times n − 1. */
export async function scatterSpectrum(centred: Centred): Promise<Float64Array> {
  // XXᵀ and XᵀX differ only in how many zero eigenvalues they have.
  const wide = centred.rows > centred.columns ? transpose(centred) : centred;
  const values = eigenvalues(await rowProducts(wide), wide.rows);
  return values.map((value) => Math.max(value, 0));
}
