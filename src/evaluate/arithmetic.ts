import { Complex } from "complex.js";
import Fraction from "fraction.js";

/** Exact for as long as a value is rational, and in complex doubles from then on. NaN stands for "cannot tell". */
export type Value = Fraction | Complex;

export const UNKNOWN = new Complex(NaN, NaN);

/** The largest exact value, which 1000! is within. Beyond it, the time that an answer takes would have no bound. */
const MOST_BITS = 10_000;

/** A sum that is this much smaller than its terms is rounding error. */
const CANCELLED = 1e-14;

export function isExact(value: Value): value is Fraction {
  return value instanceof Fraction;
}

export function isKnown(value: Value): boolean {
  return isExact(value) || value.isFinite();
}

export function isInteger(value: Value): value is Fraction & { d: 1n } {
  return isExact(value) && value.d === 1n;
}

export function approximate(value: Value): Complex {
  if (!isExact(value)) return value;
  // A numerator and a denominator may each overflow a double while their quotient does not.
  const shift = BigInt(Math.max(0, Math.min(bits(value.n), bits(value.d)) - 128));
  const real = Number((value.s * value.n) >> shift) / Number(value.d >> shift);
  return real === 0 && value.n !== 0n ? UNKNOWN : new Complex(real, 0);
}

/** A numeral such as `-1.5e-7`, exactly. */
export function decimal(numeral: string): Value {
  const match = /^([-+]?\d*)\.?(\d*)(?:e([-+]?\d+))?$/i.exec(numeral);
  if (!match) return UNKNOWN;
  const [, whole, fraction] = match;
  const exponent = BigInt(match.at(3) ?? 0) - BigInt(fraction.length);
  return multiply(new Fraction(BigInt(whole + fraction)), power(new Fraction(10), new Fraction(exponent)));
}

export function add(a: Value, b: Value): Value {
  if (isExact(a) && isExact(b)) return bounded(a.add(b));
  const [x, y] = [approximate(a), approximate(b)];
  const sum = x.add(y);
  return sum.abs() < CANCELLED * x.abs() ? Complex.ZERO : sum;
}

export function negate(value: Value): Value {
  return value.neg();
}

export function multiply(a: Value, b: Value): Value {
  if (isExact(a) && isExact(b)) return bounded(a.mul(b));
  const [x, y] = [approximate(a), approximate(b)];
  return unlessUnderflowed(x.mul(y), x.isZero() || y.isZero());
}

export function divide(a: Value, b: Value): Value {
  return multiply(a, power(b, new Fraction(-1)));
}

export function power(base: Value, exponent: Value): Value {
  if (!isKnown(base) || !isKnown(exponent)) return UNKNOWN;
  if (isExact(base) && isExact(exponent)) {
    const exact = exactPower(base, exponent);
    if (exact) return exact;
  }
  const [x, y] = [approximate(base), approximate(exponent)];
  if (!x.isFinite() || !y.isFinite()) return UNKNOWN;
  const isNegative = x.im === 0 && x.re < 0;
  // An odd root of a negative number is the real one, as at school.
  if (isNegative && isExact(exponent) && exponent.d % 2n === 1n) {
    const size = power(base.neg(), exponent);
    return exponent.n % 2n === 1n ? size.neg() : size;
  }
  return unlessUnderflowed(x.pow(y), x.isZero());
}

export function factorial(value: Value): Value {
  if (!isInteger(value) || value.s < 0n || value.n > 1000n) return UNKNOWN;
  let product = 1n;
  for (let factor = 2n; factor <= value.n; factor++) product *= factor;
  return new Fraction(product);
}

export function binomial(n: Value, k: Value): Value {
  if (!isInteger(k) || k.s < 0n || k.n > 200n) return UNKNOWN;
  let product: Value = new Fraction(1);
  for (let index = 0; index < k.n; index++) {
    product = divide(multiply(product, add(n, new Fraction(-index))), new Fraction(index + 1));
  }
  return product;
}

function exactPower(base: Fraction, exponent: Fraction): Value | undefined {
  if (base.n === 0n) return exponent.gt(0) ? base : UNKNOWN;
  if (exponent.d > 1n && (base.s < 0n || exponent.d > 64n)) return undefined;
  const [n, d] = [base.n, base.d].map((part) => wholeRoot(part, exponent.d));
  if (n === undefined || d === undefined) return undefined;
  if (BigInt(bits(n > d ? n : d) - 1) * exponent.n > MOST_BITS) return UNKNOWN;
  const raised = new Fraction((base.s * n) ** exponent.n, d ** exponent.n);
  return exponent.s < 0n ? raised.inverse() : raised;
}

/** By Newton's method, from above. Fraction's own roots factorise, which never ends on a large prime. */
function wholeRoot(value: bigint, degree: bigint): bigint | undefined {
  if (degree === 1n) return value;
  let root = 1n << (BigInt(bits(value)) / degree + 1n);
  for (;;) {
    const next = ((degree - 1n) * root + value / root ** (degree - 1n)) / degree;
    if (next >= root) return root ** degree === value ? root : undefined;
    root = next;
  }
}

function unlessUnderflowed(result: Complex, mayBeZero: boolean): Complex {
  return result.isFinite() && (mayBeZero || !result.isZero()) ? result : UNKNOWN;
}

function bounded(value: Fraction): Value {
  return bits(value.n) + bits(value.d) > MOST_BITS ? UNKNOWN : value;
}

function bits(value: bigint): number {
  return value.toString(2).length;
}
