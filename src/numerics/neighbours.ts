import { diagonal, type Gram } from "./gram.js";

/** `k` entries for each query, in no particular order. */
export interface Neighbours {
  k: number;
  rows: Int32Array;
  squaredDistances: Float64Array;
}

/**
 * Each query's `k` nearest candidates, other than itself. Candidates pass through a max-heap in the order
 * given, which settles ties between duplicate rows as scikit-learn's brute-force search does.
 */
export function nearestNeighbours(
  gram: Gram,
  queries: Int32Array,
  candidates: Int32Array,
  k: number,
): Neighbours {
  const { n, data } = gram;
  const norms = diagonal(gram);
  const rows = new Int32Array(queries.length * k);
  const squaredDistances = new Float64Array(queries.length * k).fill(Infinity);
  queries.forEach((query, i) => {
    const heapRows = rows.subarray(i * k, (i + 1) * k);
    const heap = squaredDistances.subarray(i * k, (i + 1) * k);
    for (let j = 0; j < candidates.length; j++) {
      const row = candidates[j];
      const distance = norms[query] + norms[row] - 2 * data[query * n + row];
      if (distance < heap[0] && row !== query) replaceFarthest(heap, heapRows, Math.max(distance, 0), row);
    }
    if (heap[0] === Infinity) throw new RangeError(`Row ${query} has fewer than ${k} neighbours.`);
  });
  return { k, rows, squaredDistances };
}

function replaceFarthest(heap: Float64Array, rows: Int32Array, distance: number, row: number): void {
  let hole = 0;
  for (let child = 1; child < heap.length; child = 2 * hole + 1) {
    if (child + 1 < heap.length && heap[child + 1] > heap[child]) child++;
    if (heap[child] <= distance) break;
    heap[hole] = heap[child];
    rows[hole] = rows[child];
    hole = child;
  }
  heap[hole] = distance;
  rows[hole] = row;
}
