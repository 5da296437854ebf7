import { centredSlabs, isRoundingNoise, moments } from "./centring.js";
import { allRows, checkIndices, findOriginals, type Matrix } from "./matrix.js";
import { rowProducts } from "./product.js";
import { sum } from "./vector.js";

/** The inner products of centred rows. */
export interface Gram {
  n: number;
  /** n × n, exactly symmetric. */
  data: Float64Array;
  /** ‖xᵢ‖² before centring, which sets the scale of rounding noise. */
  squaredNorms: Float64Array;
  /** The first row that is identical to each row. Identical rows have identical entries in `data`. */
  originals: Int32Array;
}

/** The values that are centred at a time. All at once would take fresh pages, which cost more than the centring. */
const SLAB = 2 ** 20;

/** Centres and multiplies in float64, so that a huge dimension cannot drown the rest. */
export async function gram(matrix: Matrix, chosen = allRows(matrix)): Promise<Gram> {
  const n = chosen.length;
  const { means, squaredNorms } = moments(matrix, chosen);
  const originals = findOriginals(matrix, chosen);

  // Multiplying each distinct row once puts duplicates at a distance of exactly 0.
  const places = new Int32Array(n);
  const distinct: number[] = [];
  for (let row = 0; row < n; row++)
    places[row] = originals[row] === row ? distinct.push(chosen[row]) - 1 : places[originals[row]];
  const width = Math.max(1000, Math.floor(SLAB / distinct.length));
  const products = await rowProducts(centredSlabs(matrix, distinct, means, width), distinct.length);
  const data = distinct.length === n ? products : gather(products, distinct.length, places);
  return { n, data, squaredNorms, originals };
}

/** The Gram matrix of the given rows, centred on their own mean. */
export function subGram(gram: Gram, indices: readonly number[]): Gram {
  if (indices.length === 0) throw new RangeError("Cannot centre an empty set of rows.");
  checkIndices(indices, gram.n);
  const n = indices.length;
  const data = gather(gram.data, gram.n, Int32Array.from(indices));

  // Moving the origin to the first row before the mean leaves exact zeros if all rows are the same.
  moveOrigin(data, data.slice(0, n), data[0]);
  const means = Float64Array.from(indices, (_, i) => sum(data.subarray(i * n, (i + 1) * n)) / n);
  moveOrigin(data, means, sum(means) / n);

  const firstPlaces = new Map<number, number>();
  const originals = Int32Array.from(indices, (row, place) => {
    const first = firstPlaces.get(gram.originals[row]) ?? place;
    firstPlaces.set(gram.originals[row], first);
    return first;
  });
  return { n, data, squaredNorms: Float64Array.from(indices, (row) => gram.squaredNorms[row]), originals };
}

/** ‖xᵢ − mean‖² for each row. */
export function diagonal({ n, data }: Gram): Float64Array {
  return Float64Array.from({ length: n }, (_, i) => data[i * n + i]);
}

/** Whether all rows are the same, up to float32 rounding. */
export function isConstant(gram: Gram): boolean {
  return isRoundingNoise(sum(diagonal(gram)), sum(gram.squaredNorms));
}

function gather(source: Float64Array, size: number, indices: Int32Array): Float64Array {
  const n = indices.length;
  const result = new Float64Array(n * n);
  for (let i = 0; i < n; i++) {
    const from = indices[i] * size;
    for (let j = 0; j < n; j++) result[i * n + j] = source[from + indices[j]];
  }
  return result;
}

/** (xᵢ − o)·(xⱼ − o), in place, from `products` = xᵢ·o and `squaredNorm` = o·o. */
function moveOrigin(data: Float64Array, products: Float64Array, squaredNorm: number): void {
  const n = products.length;
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) data[i * n + j] = data[i * n + j] + squaredNorm - (products[i] + products[j]);
  }
}
