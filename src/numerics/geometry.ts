import { centre, isRoundingNoise, type Centred } from "./centring.js";
import { diagonal, type Gram } from "./gram.js";
import { allRows, type Matrix } from "./matrix.js";
import { rowProducts, transpose } from "./product.js";
import { eigenvalues } from "./spectrum.js";
import { dot, sum } from "./vector.js";

export interface Distances {
  /** The mean Euclidean distance of the rows from their centroid. */
  distance: number;
  /** That, over the rows' mean norm. */
  relativeDistance: number;
}

/** With λ the eigenvalues of the rows' covariance and p = λ / Σλ. Each is null where all rows are the same. */
export interface Ranks {
  /** exp(−Σ p ln p) */
  erank: number | null;
  /** The participation ratio, (Σλ)² / Σλ². */
  id: number | null;
  /** The largest p. */
  topShare: number | null;
  /** `erank` without the largest λ. Also null where the rows lie on a line. */
  residualErank: number | null;
}

export type Geometry = Distances & Ranks;

const NO_RANKS: Ranks = { erank: null, id: null, topShare: null, residualErank: null };

export async function geometry(matrix: Matrix, chosen = allRows(matrix)): Promise<Geometry> {
  const centred = centre(matrix, chosen);
  const spread = distances(centred.squaredDeviations, centred.squaredNorms);
  if (spread.distance === 0) return { ...spread, ...NO_RANKS };
  return { ...spread, ...ranks(await scatterSpectrum(centred), centred.squaredNorms) };
}

/** The same from a Gram matrix, which is the cheaper way where rows are fewer than columns. */
export async function gramGeometry(gram: Gram): Promise<Geometry> {
  const spread = distances(diagonal(gram), gram.squaredNorms);
  if (spread.distance === 0) return { ...spread, ...NO_RANKS };
  return { ...spread, ...ranks(await eigenvalues(gram.data, gram.n), gram.squaredNorms) };
}

/** From each row's ‖x − mean‖² and ‖x‖². */
export function distances(squaredDeviations: Float64Array, squaredNorms: Float64Array): Distances {
  if (isRoundingNoise(sum(squaredDeviations), sum(squaredNorms))) return { distance: 0, relativeDistance: 0 };
  const total = sum(squaredDeviations.map((squared) => Math.sqrt(Math.max(squared, 0))));
  return {
    distance: total / squaredNorms.length,
    relativeDistance: total / sum(squaredNorms.map(Math.sqrt)),
  };
}

function ranks(spectrum: Float64Array, squaredNorms: Float64Array): Ranks {
  const positive = spectrum.filter((value) => value > 0);
  const [shares, rest] = [sharesOf(positive), positive.subarray(1)];
  return {
    erank: perplexity(shares),
    id: 1 / dot(shares, shares),
    topShare: shares[0],
    residualErank: isRoundingNoise(sum(rest), sum(squaredNorms)) ? null : perplexity(sharesOf(rest)),
  };
}

function sharesOf(values: Float64Array): Float64Array {
  const total = sum(values);
  return values.map((value) => value / total).filter((share) => share > 0);
}

function perplexity(shares: Float64Array): number {
  return Math.exp(-dot(shares, shares.map(Math.log)));
}

/** The min(rows, columns) largest eigenvalues of XᵀX, largest first: those of the covariance, times n − 1. */
export async function scatterSpectrum(centred: Centred): Promise<Float64Array> {
  // XXᵀ and XᵀX differ only in how many zero eigenvalues they have.
  const wide = centred.rows > centred.columns ? transpose(centred) : centred;
  const values = await eigenvalues(await rowProducts([wide], wide.rows), wide.rows);
  return values.map((value) => Math.max(value, 0));
}
