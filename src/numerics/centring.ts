import { allRows, checkIndices, type Matrix, type Matrix64 } from "./matrix.js";

/** The gap between 1 and the next float32. */
export const FLOAT32_EPSILON = 2 ** -23;

export interface Centred extends Matrix64 {
  /** ‖xᵢ‖², before centring. */
  squaredNorms: Float64Array;
  /** ‖xᵢ − mean‖². */
  squaredDeviations: Float64Array;
}

/** The `chosen` rows less their mean, in float64. Throws on NaN and infinity. */
export function centre(matrix: Matrix, chosen = allRows(matrix)): Centred {
  const { columns, data: source } = matrix;
  const rows = chosen.length;
  const means = columnMeans(matrix, chosen);
  const data = new Float64Array(rows * columns);
  const squaredNorms = new Float64Array(rows);
  const squaredDeviations = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    let squaredNorm = 0;
    let squaredDeviation = 0;
    for (let j = 0, from = chosen[i] * columns, at = i * columns; j < columns; j++, from++, at++) {
      const value = source[from];
      const deviation = value - means[j];
      data[at] = deviation;
      squaredNorm += value * value;
      squaredDeviation += deviation * deviation;
    }
    squaredNorms[i] = squaredNorm;
    squaredDeviations[i] = squaredDeviation;
  }
  return { rows, columns, data, squaredNorms, squaredDeviations };
}

/**
 * Whether rows are the same up to float32 rounding: their spread is under a millionth of their norm. That is
 * 8 ε rather than ½ ε because a forward pass rounds many times.
 */
export function isRoundingNoise(squaredSpread: number, squaredNorm: number): boolean {
  return squaredSpread <= (8 * FLOAT32_EPSILON) ** 2 * squaredNorm;
}

function columnMeans({ rows, columns, data }: Matrix, chosen: readonly number[]): Float64Array {
  if (chosen.length < 1 || columns < 1 || data.length !== rows * columns) {
    throw new RangeError(
      `Cannot centre a ${chosen.length} × ${columns} matrix that holds ${data.length} values.`,
    );
  }
  checkIndices(chosen, rows);
  const sums = new Float64Array(columns);
  for (const row of chosen) {
    for (let j = 0, at = row * columns; j < columns; j++, at++) sums[j] += data[at];
  }
  if (!sums.every(Number.isFinite)) {
    const at = data.findIndex(
      (value, place) => !Number.isFinite(value) && chosen.includes(Math.floor(place / columns)),
    );
    throw new RangeError(`Row ${Math.floor(at / columns)}, column ${at % columns} holds ${data[at]}.`);
  }
  return sums.map((total) => total / chosen.length);
}
