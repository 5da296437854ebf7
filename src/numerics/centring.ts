import { allRows, checkIndices, type Matrix, type Matrix64 } from "./matrix.js";
import { dot } from "./vector.js";

/** The gap between 1 and the next float32. */
export const FLOAT32_EPSILON = 2 ** -23;

export interface Centred extends Matrix64 {
  /** ‖xᵢ‖², before centring. */
  squaredNorms: Float64Array;
  /** ‖xᵢ − mean‖². */
  squaredDeviations: Float64Array;
}

/** What one pass over some rows tells. */
export interface Moments {
  /** Of each column. */
  means: Float64Array;
  /** ‖xᵢ‖² of each row. */
  squaredNorms: Float64Array;
}

/** The `chosen` rows less their mean, in float64. Throws on NaN and infinity. */
export function centre(matrix: Matrix, chosen = allRows(matrix)): Centred {
  const { means, squaredNorms } = moments(matrix, chosen);
  const [{ rows, columns, data }] = centredSlabs(matrix, chosen, means, matrix.columns);
  const squaredDeviations = squaredNorms.map((_, i) => {
    const row = data.subarray(i * columns, (i + 1) * columns);
    return dot(row, row);
  });
  return { rows, columns, data, squaredNorms, squaredDeviations };
}

/** The `chosen` rows less `means`, `width` columns at a time. Each slab overwrites the last. */
export function* centredSlabs(
  { columns, data: source }: Matrix,
  chosen: readonly number[],
  means: Float64Array,
  width: number,
): Iterable<Matrix64> {
  const room = new Float64Array(chosen.length * Math.min(width, columns));
  for (let start = 0; start < columns; start += width) {
    const own = means.subarray(start, start + width);
    for (let i = 0; i < chosen.length; i++)
      subtract(source, chosen[i] * columns + start, own, room, i * own.length);
    yield { rows: chosen.length, columns: own.length, data: room.subarray(0, chosen.length * own.length) };
  }
}

function subtract(
  source: Float32Array,
  from: number,
  means: Float64Array,
  target: Float64Array,
  to: number,
): void {
  for (let j = 0; j < means.length; j++) target[to + j] = source[from + j] - means[j];
}

/**
 * Whether rows are the same up to float32 rounding: their spread is under a millionth of their norm. That is
 * 8 ε rather than ½ ε because a forward pass rounds many times.
 */
export function isRoundingNoise(squaredSpread: number, squaredNorm: number): boolean {
  return squaredSpread <= (8 * FLOAT32_EPSILON) ** 2 * squaredNorm;
}

/** Throws on NaN and infinity. */
export function moments({ rows, columns, data }: Matrix, chosen: readonly number[]): Moments {
  if (chosen.length < 1 || columns < 1 || data.length !== rows * columns) {
    throw new RangeError(
      `Cannot centre a ${chosen.length} × ${columns} matrix that holds ${data.length} values.`,
    );
  }
  checkIndices(chosen, rows);
  const sums = new Float64Array(columns);
  const squaredNorms = Float64Array.from(chosen, (row) => addRow(data, row * columns, sums));
  if (!sums.every(Number.isFinite)) {
    const at = data.findIndex(
      (value, place) => !Number.isFinite(value) && chosen.includes(Math.floor(place / columns)),
    );
    throw new RangeError(`Row ${Math.floor(at / columns)}, column ${at % columns} holds ${data[at]}.`);
  }
  return { means: sums.map((total) => total / chosen.length), squaredNorms };
}

/** Returns the row's squared norm. */
function addRow(data: Float32Array, from: number, sums: Float64Array): number {
  let squaredNorm = 0;
  for (let j = 0; j < sums.length; j++) {
    const value = data[from + j];
    sums[j] += value;
    squaredNorm += value * value;
  }
  return squaredNorm;
}
