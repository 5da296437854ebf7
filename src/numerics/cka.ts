import type { Gram } from "./gram.js";

/**
 * Linear CKA between two views of the same rows, from the unbiased estimator of HSIC (Song et al., 2012). The plain
 * estimator nears 1 for unrelated states that are wider than they are many. Null where a view has no structure.
 */
export function debiasedCka(a: Gram, b: Gram, rows: readonly number[]): number | null {
  if (a.n !== b.n) throw new RangeError(`Cannot pair ${a.n} rows with ${b.n}.`);
  if (rows.length < 4) return null;
  const [offsetsA, offsetsB] = [centringOffsets(a, rows), centringOffsets(b, rows)];
  let [ab, aa, bb, scaleA, scaleB] = [0, 0, 0, 0, 0];
  for (let i = 0; i < rows.length; i++) {
    const start = rows[i] * a.n;
    scaleA += a.squaredNorms[rows[i]];
    scaleB += b.squaredNorms[rows[i]];
    for (let j = 0; j < i; j++) {
      const x = a.data[start + rows[j]] - offsetsA[i] - offsetsA[j];
      const y = b.data[start + rows[j]] - offsetsB[i] - offsetsB[j];
      ab += x * y;
      aa += x * x;
      bb += y * y;
    }
  }
  // Centred products under 1e-12 of the squared norms come from differences that float32 cannot hold.
  const structured = Math.sqrt(aa) > 1e-12 * scaleA && Math.sqrt(bb) > 1e-12 * scaleB;
  return structured ? ab / Math.sqrt(aa) / Math.sqrt(bb) : null;
}

/** The u for which Kᵢⱼ − uᵢ − uⱼ sums to 0 along each row, with the diagonal left out. */
function centringOffsets({ n: size, data }: Gram, rows: readonly number[]): Float64Array {
  const n = rows.length;
  const sums = new Float64Array(n);
  let total = 0;
  for (let i = 0; i < n; i++) {
    const start = rows[i] * size;
    for (let j = 0; j < n; j++) if (j !== i) sums[i] += data[start + rows[j]];
    total += sums[i];
  }
  return sums.map((value) => (value - total / (2 * (n - 1))) / (n - 2));
}
