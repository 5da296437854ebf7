import type { Picture, Size } from "./picture.js";

const sinc = (x: number): number => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));

/** By Pillow's numbers for them, which `resample` in a processor's config uses. Each takes a distance below its radius. */
const FILTERS = {
  1: { radius: 3, weight: (x: number) => sinc(x) * sinc(x / 3) },
  2: { radius: 1, weight: (x: number) => 1 - x },
  3: {
    radius: 2,
    weight: (x: number) => (x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (((x - 5) * x + 8) * x - 4)),
  },
};

export type Filter = keyof typeof FILTERS;

/**
 * Antialiased resizing, to the same bytes as torchvision's: across and then down, in fixed point. sharp's kernels
 * and rounding differ, and a vision tower magnifies that on line drawings.
 */
export function resize(picture: Picture, { height, width }: Size, filter: Filter): Picture {
  const across = resampleAxis(picture.data, [picture.height, picture.width, 3], width, filter);
  return { data: resampleAxis(across, [1, picture.height, width * 3], height, filter), height, width };
}

/** Resizes the middle axis of [outer, from, inner]. */
function resampleAxis(
  source: Uint8Array,
  [outer, from, inner]: number[],
  to: number,
  filter: Filter,
): Uint8Array {
  if (from === to) return source;
  const { taps, bits } = fixedPointTaps(from, to, filter);
  const target = new Uint8ClampedArray(outer * to * inner);
  const half = 1 << (bits - 1);
  for (let line = 0, written = 0; line < outer; line++) {
    for (const { first, weights } of taps) {
      const start = (line * from + first) * inner;
      for (let element = start; element < start + inner; element++) {
        let sum = half;
        for (let tap = 0, at = element; tap < weights.length; tap++, at += inner)
          sum = (sum + weights[tap] * source[at]) | 0;
        target[written++] = sum >> bits;
      }
    }
  }
  return new Uint8Array(target.buffer);
}

/** For each output, its first input and the weights from there on, with as many fractional bits as 16 can hold. */
function fixedPointTaps(
  from: number,
  to: number,
  filter: Filter,
): { taps: { first: number; weights: Int16Array }[]; bits: number } {
  const { radius, weight } = FILTERS[filter];
  const step = from / to;
  const stretch = Math.max(step, 1);
  const exact = Array.from({ length: to }, (_, output) => {
    const centre = step * (output + 0.5);
    const first = Math.max(Math.trunc(centre - radius * stretch + 0.5), 0);
    const end = Math.min(Math.trunc(centre + radius * stretch + 0.5), from);
    const raw = Array.from({ length: end - first }, (_, tap) => {
      const distance = Math.abs(first + tap - centre + 0.5) / stretch;
      return distance < radius ? weight(distance) : 0;
    });
    const total = raw.reduce((a, b) => a + b);
    return { first, weights: raw.map((each) => each / total) };
  });
  const largest = exact.reduce((most, { weights }) => Math.max(most, ...weights), 0);
  let bits = 0;
  while (bits < 22 && Math.round(largest * 2 ** (bits + 1)) < 2 ** 15) bits++;
  const fixed = (each: number): number => Math.sign(each) * Math.round(Math.abs(each) * 2 ** bits);
  return {
    taps: exact.map(({ first, weights }) => ({ first, weights: Int16Array.from(weights, fixed) })),
    bits,
  };
}
