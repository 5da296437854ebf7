import Fraction from "fraction.js";
import { add, approximate, divide, isExact, isKnown, negate, type Value } from "./arithmetic.js";
import type { Formula } from "./formula.js";
import { valueAt, variablesOf } from "./valuation.js";

/** The relative error that floating-point arithmetic is forgiven. */
export const NOISE = 1e-9;

/** Both signs tell |x| from x, several sizes reach most domains, and whole numbers serve n! and (-1)^n. */
const SAMPLES = [
  { scale: 1, denominator: 101, signs: [1] },
  { scale: 1, denominator: 103, signs: [-1] },
  { scale: 5, denominator: 107, signs: [1] },
  { scale: 5, denominator: 109, signs: [1, -1] },
  { scale: 5, denominator: 113, signs: [-1, 1] },
  { scale: 1, denominator: 127, signs: [1] },
  { scale: 300, denominator: 131, signs: [1] },
  { scale: 300, denominator: 137, signs: [-1] },
  { scale: 40, denominator: 139, signs: [1] },
  { scale: 12, denominator: 1, signs: [1] },
  { scale: 19, denominator: 1, signs: [1] },
  { scale: 30, denominator: 1, signs: [1] },
  { scale: 47, denominator: 1, signs: [1] },
];
const FEWEST_POINTS = 3;

/** Whether two formulas with variables are the same function, judged at fixed points. */
export function identical(a: Formula, b: Formula): boolean {
  const pairs = sample(a, b);
  return pairs.length >= FEWEST_POINTS && pairs.every(([x, y]) => close(x, y));
}

/** The constant k, not 0, for which a = k b, if there is one. */
export function factorBetween(a: Formula, b: Formula): Value | undefined {
  const pairs = sample(a, b).filter((pair) => !pair.every(isZero));
  if (pairs.length < FEWEST_POINTS || pairs.flat().some(isZero)) return undefined;
  const factors = pairs.map(([x, y]) => divide(x, y));
  return factors.every((factor) => close(factor, factors[0])) ? factors[0] : undefined;
}

export function close(a: Value, b: Value): boolean {
  if (isExact(a) && isExact(b)) return a.equals(b);
  return distance(a, b) <= NOISE * approximate(a).abs();
}

export function distance(a: Value, b: Value): number {
  return approximate(add(a, negate(b))).abs();
}

function isZero(value: Value): boolean {
  return approximate(value).isZero();
}

/** The two formulas' values at each point where both have one. */
function sample(a: Formula, b: Formula): Value[][] {
  const variables = [...new Set([...variablesOf(a), ...variablesOf(b)])].sort();
  return SAMPLES.map(({ scale, denominator, signs }, round) => {
    const point = new Map(
      variables.map((variable, index) => {
        // Multiples of an irrational number spread evenly, and squaring keeps variables out of step.
        const spread = (Math.SQRT2 * (round + 2 + 17 * index) ** 2) % 1;
        const numerator = Math.ceil(spread * scale * denominator);
        return [variable, new Fraction(signs[index % signs.length] * numerator, denominator)];
      }),
    );
    return [valueAt(a, point), valueAt(b, point)];
  }).filter((pair) => pair.every(isKnown));
}
