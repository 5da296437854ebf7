import { seededRandom } from "../../src/numerics/random.js";

/** Standard normal numbers that depend on their keys alone. */
export function gaussianOf(...keys: (string | number)[]) {
  const random = seededRandom(...keys);
  return () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}
