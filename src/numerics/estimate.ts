import { criticalT } from "./student.js";
import { addScaled, dot } from "./vector.js";

/**
 * A statistic with its sampling error kept in parts, one for each resampled unit. Statistics of the same units add
 * part by part, so a mean over layers or a difference between checkpoints keeps their correlation.
 */
export interface Estimate {
  value: number;
  /** Their squares sum to the variance. */
  deviations: Float64Array;
  /** Degrees of freedom: a whole number from 1. */
  freedom: number;
  /** For a share of rows, the weight of one row. Otherwise 0. */
  resolution: number;
}

/** Σ weight · estimate */
function combine(terms: readonly [number, Estimate][]): Estimate {
  if (terms.length === 0) throw new RangeError("There are no estimates to combine.");
  const deviations = new Float64Array(terms[0][1].deviations.length);
  const total = { value: 0, deviations, freedom: Infinity, resolution: 0 };
  for (const [weight, term] of terms) {
    if (term.deviations.length !== deviations.length) {
      throw new RangeError("Estimates over different units cannot be combined.");
    }
    total.value += weight * term.value;
    addScaled(deviations, weight, term.deviations);
    total.freedom = Math.min(total.freedom, term.freedom);
    total.resolution = Math.max(total.resolution, term.resolution);
  }
  return total;
}

export function average(estimates: readonly Estimate[]): Estimate {
  return combine(estimates.map((estimate) => [1 / estimates.length, estimate]));
}

export function difference(a: Estimate, b: Estimate): Estimate {
  return combine([
    [1, a],
    [-1, b],
  ]);
}

export function shifted(estimate: Estimate, constant: number): Estimate {
  return { ...estimate, value: estimate.value + constant };
}

/** Two-sided, and centred on the value. */
export function interval(
  { value, deviations, freedom, resolution }: Estimate,
  level = 0.95,
): { low: number; high: number } {
  // No error among n rows shows no spread, yet a rate of −ln(α / 2) / n would give that one time in 2 / α.
  const unseen = -Math.log((1 - level) / 2) * resolution;
  const margin = Math.max(criticalT(level, freedom) * Math.sqrt(dot(deviations, deviations)), unseen);
  return { low: value - margin, high: value + margin };
}
