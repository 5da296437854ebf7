import { dot } from "./vector.js";

/** Overwrites x with Householder's v, for which (I − v vᵀ) x is zero except for its first entry, and returns that. */
export function makeReflector(x: Float64Array, length = x.length): number {
  const norm = Math.sqrt(dot(x, x, length));
  // Squares of smaller numbers lose digits to underflow. Products of float32 values never get so small.
  if (norm < 1e-140) {
    x.fill(0, 0, length);
    return 0;
  }
  const image = x[0] > 0 ? -norm : norm;
  const scale = 1 / Math.sqrt(norm * (norm + Math.abs(x[0])));
  x[0] -= image;
  for (let i = 0; i < length; i++) x[i] *= scale;
  return image;
}
