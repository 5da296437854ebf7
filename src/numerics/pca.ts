import { FLOAT32_EPSILON } from "./centring.js";
import { diagonal, isConstant, type Gram } from "./gram.js";
import { nextEigenpair } from "./lanczos.js";
import { seededRandom } from "./random.js";
import { argmax, sum } from "./vector.js";

export interface Pca {
  /** One array of n for each component. The score that is largest in size is positive. */
  scores: Float64Array[];
  /** Each component's share of the total variance. */
  explained: number[];
}

/**
 * The top components, or null where all rows are the same. Components beyond the rank of the rows are zero.
 */
export function pca(gram: Gram, components: number): Pca | null {
  if (!Number.isInteger(components) || components < 1) {
    throw new RangeError(`The number of components must be a positive integer, not ${components}.`);
  }
  if (isConstant(gram)) return null;
  const total = sum(diagonal(gram));
  // Rounding the rows to float32 could make a component of this size out of nothing.
  const floor = FLOAT32_EPSILON ** 2 * sum(gram.squaredNorms);
  const random = seededRandom("pca");
  const known: Float64Array[] = [];
  const scores = Array.from({ length: components }, (): Float64Array => new Float64Array(gram.n));
  const explained = scores.map(() => 0);

  for (let component = 0; component < components; component++) {
    const pair = nextEigenpair(gram.data, gram.n, { known, floor, random });
    if (pair === null) break;
    const { value, vector } = pair;
    const scale = Math.sign(vector[argmax(vector.map(Math.abs))]) * Math.sqrt(value);
    known.push(vector);
    scores[component] = vector.map((entry) => entry * scale);
    explained[component] = value / total;
  }
  return { scores, explained };
}
