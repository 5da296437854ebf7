import { diagonal, type Gram } from "./gram.js";
import { pca } from "./pca.js";
import { dot } from "./vector.js";

/** The same rows, each moved along the first principal component u until its score s is 0. Their mean μ stays. */
export function withoutFirstComponent(gram: Gram): Gram {
  const scores = pca(gram, 1)?.scores[0];
  if (!scores?.some((score) => score !== 0)) return gram;
  const { n } = gram;
  const data = new Float64Array(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) data[i * n + j] = gram.data[i * n + j] - scores[i] * scores[j];
    data[i * n + i] = Math.max(data[i * n + i], 0);
  }
  // ‖xᵢ‖² − ‖xᵢ − μ‖² = ‖μ‖² + 2 μ·(xᵢ − μ), whose slope on the scores is 2 μ·u.
  const excess = diagonal(gram).map((deviation, i) => gram.squaredNorms[i] - deviation);
  const slope = dot(excess, scores) / dot(scores, scores);
  const squaredNorms = gram.squaredNorms.map((norm, i) =>
    Math.max(norm - scores[i] * (slope + scores[i]), 0),
  );
  return { n, data, squaredNorms, originals: gram.originals };
}
