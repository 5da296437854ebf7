/** Null where it is undefined: for fewer than two pairs, or a side that does not vary. */
export function pearson(x: readonly number[], y: readonly number[]): number | null {
  if (new Set(x).size < 2 || new Set(y).size < 2) return null;
  const [a, b] = [x, y].map((values) => {
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return values.map((value) => value - mean);
  });
  const dot = (u: number[], v: number[]): number =>
    u.reduce((sum, value, index) => sum + value * v[index], 0);
  return Math.max(-1, Math.min(1, dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b))));
}

export function spearman(x: readonly number[], y: readonly number[]): number | null {
  return pearson(midranks(x), midranks(y));
}

/** Equal values share the mean of their places. */
function midranks(values: readonly number[]): number[] {
  const places = new Map<number, { first: number; last: number }>();
  for (const [place, value] of values.toSorted((a, b) => a - b).entries())
    places.set(value, { first: places.get(value)?.first ?? place, last: place });
  return values.map((value) => {
    const { first = 0, last = 0 } = places.get(value) ?? {};
    return (first + last) / 2;
  });
}

/** Cohen's κ: the agreement of two verdicts beyond chance. Null where both are one and the same throughout. */
export function kappa(x: readonly boolean[], y: readonly boolean[]): number | null {
  const share = (verdicts: readonly boolean[]): number => verdicts.filter(Boolean).length / verdicts.length;
  const chance = share(x) * share(y) + (1 - share(x)) * (1 - share(y));
  return chance < 1 ? (share(x.map((verdict, index) => verdict === y[index])) - chance) / (1 - chance) : null;
}
