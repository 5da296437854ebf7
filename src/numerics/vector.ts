export function sum(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/** The dot product of the first `length` entries. */
export function dot(a: Float64Array, b: Float64Array, length = a.length): number {
  let total = 0;
  for (let i = 0; i < length; i++) total += a[i] * b[i];
  return total;
}

/** target += factor · source */
export function addScaled(target: Float64Array, factor: number, source: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * source[i];
}

/** Scales to unit length, in place, and returns the length it had. Zero stays zero. */
export function normalise(vector: Float64Array): number {
  const norm = Math.sqrt(dot(vector, vector));
  if (norm === 0) return 0;
  for (let i = 0; i < vector.length; i++) vector[i] /= norm;
  return norm;
}

/** The index of the largest value; the lowest such index where there is a tie. */
export function argmax(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) {
    if (values[i] > values[best]) best = i;
  }
  return best;
}
