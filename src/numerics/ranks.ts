import type { Matrix } from "./matrix.js";

/** Ranks fit 15 bits, and squares of row counts fit 31. */
export const MAX_ROWS = 2 ** 15;

/** Every column, sorted. Both arrays are columns × rows. */
export interface RankedColumns {
  rows: number;
  columns: number;
  /** Each row's place in its column, from 0. Equal values get different places. */
  ranks: Uint16Array;
  /** The value at each place. */
  sorted: Float32Array;
}

export function rankColumns({ rows, columns, data }: Matrix): RankedColumns {
  if (rows > MAX_ROWS) throw new RangeError(`Cannot rank ${rows} rows; the most is ${MAX_ROWS}.`);
  const ranks = new Uint16Array(columns * rows);
  const sorted = new Float32Array(columns * rows);
  const values = new Float32Array(rows);
  const bits = new Int32Array(values.buffer);
  const keys = new Int32Array(rows);
  const order = new Int32Array(rows);
  const spare = new Int32Array(rows);
  const counts = new Int32Array(257);
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      values[row] = data[row * columns + column];
      // Flipping the sign bit, and all the rest for a negative, makes unsigned order agree with float order.
      keys[row] = bits[row] ^ ((bits[row] >> 31) | (1 << 31));
      order[row] = row;
    }
    sortByByte(keys, 0, order, spare, counts);
    sortByByte(keys, 8, spare, order, counts);
    sortByByte(keys, 16, order, spare, counts);
    sortByByte(keys, 24, spare, order, counts);
    for (let rank = 0; rank < rows; rank++) {
      ranks[column * rows + order[rank]] = rank;
      sorted[column * rows + rank] = values[order[rank]];
    }
  }
  return { rows, columns, ranks, sorted };
}

/** One stable pass of a radix sort. */
function sortByByte(
  keys: Int32Array,
  shift: number,
  from: Int32Array,
  to: Int32Array,
  counts: Int32Array,
): void {
  counts.fill(0);
  for (let i = 0; i < keys.length; i++) counts[((keys[i] >> shift) & 255) + 1]++;
  for (let byte = 1; byte < 256; byte++) counts[byte] += counts[byte - 1];
  for (let i = 0; i < keys.length; i++) to[counts[(keys[from[i]] >> shift) & 255]++] = from[i];
}
