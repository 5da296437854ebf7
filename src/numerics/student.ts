const known = new Map<string, number>();

/** The t for which P(|T| ≤ t) = `level`, where T is Student's with a whole number of degrees of freedom. */
export function criticalT(level: number, freedom: number): number {
  if (!(level > 0 && level < 1) || !Number.isInteger(freedom) || freedom < 1) {
    throw new RangeError(`There is no t for a level of ${level} and ${freedom} degrees of freedom.`);
  }
  const key = `${level} ${freedom}`;
  const t = known.get(key) ?? Math.sqrt(freedom) * Math.tan(bisect(level, freedom));
  known.set(key, t);
  return t;
}

function bisect(level: number, freedom: number): number {
  let [low, high] = [0, Math.PI / 2];
  for (let halving = 0; halving < 52; halving++) {
    const middle = (low + high) / 2;
    if (centralMass(middle, freedom) < level) low = middle;
    else high = middle;
  }
  return high;
}

/** P(|T| ≤ √ν tan θ), which for whole ν is a finite series in cos θ. */
function centralMass(angle: number, freedom: number): number {
  const odd = freedom % 2;
  const cos = Math.cos(angle);
  let series = 0;
  for (let power = odd, term = cos ** odd; power <= freedom - 2; power += 2) {
    series += term;
    term *= (cos * cos * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
}
