import { Complex } from "complex.js";
import Fraction from "fraction.js";
import { approximate, divide, isExact, isInteger, isKnown, multiply, type Value } from "./arithmetic.js";
import { type Formula, parseFormula } from "./formula.js";
import { distance, identical, NOISE } from "./identity.js";
import { type Measure, readMeasure } from "./units.js";
import { valueAt, variablesOf } from "./valuation.js";

/** One number or expression, with its unit. */
export interface Quantity extends Omit<Measure, "amount"> {
  kind: "quantity";
  formula: Formula;
  /** Where it is written as one decimal: its significant digits, and the size of its last one. */
  decimal?: { digits: number; place: number };
  /** Whether a decimal occurs in it, so that it may carry float noise. */
  isFloat: boolean;
}

const DECIMAL = /^[-+]? ?([\d,]*)\.(\d+)(?:e([-+]?\d+)| ?\\cdot ?10\^\{(-?\d+)\})?$/i;

/** As products, "east" would be "seat", and IV would be VI. */
const WORDS = /^(?:[a-z]{3,}|no|I[VX]|[VX]I)$|[a-z]{5}|[a-z]{2} [a-z]{2}/i;

/** The fewest significant digits that make a decimal stand for the value that it rounds. */
const ROUNDED_DIGITS = 3;
/** A decimal with this many digits is a program's output, and stands for an exact value. */
const FLOAT_DIGITS = 12;

export function readQuantity(text: string): Quantity | undefined {
  const { amount, ...measure } = readMeasure(text);
  const isText = WORDS.test(amount.replace(/\\[a-z]+/gi, "\\")) || isRangeOrDate(amount);
  const formula = isText ? undefined : parseFormula(amount);
  if (formula === undefined) return undefined;
  return { kind: "quantity", formula, ...measure, decimal: decimalOf(amount), isFloat: /\.\d/.test(amount) };
}

/** `10-15` is not `5-10`, though both come to -5. */
function isRangeOrDate(amount: string): boolean {
  const range = /^(\d+)-(\d+)$/.exec(amount);
  return range ? Number(range[1]) < Number(range[2]) : /^\d+([-/])\d+\1\d+$/.test(amount);
}

export function isConstant({ formula }: Quantity): boolean {
  return variablesOf(formula).length === 0;
}

export function sameQuantity(prediction: Quantity, reference: Quantity): boolean {
  if (prediction.sense && reference.sense && prediction.sense !== reference.sense) return false;
  const units = [prediction.unit, reference.unit];
  const isAngle = units.includes("°") && units.includes("rad");
  if (prediction.unit && reference.unit && prediction.unit !== reference.unit && !isAngle) return false;
  if (!isConstant(prediction) || !isConstant(reference))
    return identical(prediction.formula, reference.formula);

  const [predicted, expected] = [prediction, reference].map(({ formula }) => valueAt(formula, new Map()));
  if (!isKnown(predicted) || !isKnown(expected)) {
    return JSON.stringify(prediction.formula) === JSON.stringify(reference.formula);
  }
  const factors = [...(isAngle ? [] : [new Fraction(1)]), ...conversion(prediction, reference)];
  return factors.some((factor) => {
    const [converted, convertedBack] = [multiply(predicted, factor), divide(expected, factor)];
    // A shorter decimal is a value of its own: the reference 12.5 is not a rounding of the prediction 12.46.
    const standsForExact = (prediction.decimal?.digits ?? FLOAT_DIGITS) >= FLOAT_DIGITS;
    return (
      equal(converted, expected, prediction, reference) ||
      rounds(prediction, predicted, convertedBack) ||
      (standsForExact && rounds(reference, expected, converted))
    );
  });
}

/** What the prediction is multiplied by to be in the reference's terms: 20% is also 0.2, and 90° is π/2. */
function conversion(prediction: Quantity, reference: Quantity): Value[] {
  const factorOf = (from: Quantity, to: Quantity): Value[] => {
    const isRadians = to.unit === "rad" || (!to.unit && JSON.stringify(to.formula).includes('"Pi"'));
    if (from.unit === "°" && isRadians) return [Complex.PI.div(180)];
    return from.unit === "%" && !to.unit ? [new Fraction(1, 100)] : [];
  };
  const inverses = factorOf(reference, prediction).map((factor) => divide(new Fraction(1), factor));
  return [...factorOf(prediction, reference), ...inverses];
}

function equal(a: Value, b: Value, ...written: Quantity[]): boolean {
  if (isExact(a) && isExact(b)) {
    if (a.equals(b)) return true;
    if ((isInteger(a) && isInteger(b)) || !written.some(({ isFloat }) => isFloat)) return false;
  }
  const size = Math.max(approximate(a).abs(), approximate(b).abs());
  const gap = distance(a, b);
  const isResidue = written.some(({ decimal }) => (decimal?.digits ?? 0) >= FLOAT_DIGITS);
  if (isResidue && [a, b].some((value) => approximate(value).isZero())) return gap <= NOISE;
  // Doubles cannot vouch for the last digits of a large integer, and a cent is not noise in a large sum.
  if (size > 1e13 && [a, b].some(isInteger)) return false;
  return gap <= Math.max(Math.min(NOISE * size, 1e-6), 1e-14 * size);
}

function rounds({ decimal }: Quantity, written: Value, exact: Value): boolean {
  if (!decimal || decimal.digits < ROUNDED_DIGITS || approximate(exact).im !== 0) return false;
  // `120.0` is how programs print 120, and says nothing about tenths.
  if (isInteger(written) && (decimal.place === 0.1 || isInteger(exact))) return false;
  return distance(written, exact) <= (decimal.place / 2) * (1 + NOISE);
}

function decimalOf(amount: string): Quantity["decimal"] {
  const match = DECIMAL.exec(amount);
  if (!match) return undefined;
  const [, whole, fraction] = match;
  const digits = (whole + fraction).replaceAll(",", "").replace(/^0+/, "").length;
  return { digits, place: Number(`1e${Number(match.at(3) ?? match.at(4) ?? 0) - fraction.length}`) };
}
