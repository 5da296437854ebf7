import { Complex } from "complex.js";
import Fraction from "fraction.js";
import {
  add,
  approximate,
  binomial,
  decimal,
  divide,
  factorial,
  isExact,
  isKnown,
  multiply,
  negate,
  power,
  UNKNOWN,
  type Value,
} from "./arithmetic.js";
import type { Formula } from "./formula.js";

/** A value for each variable. */
export type Point = ReadonlyMap<string, Value>;

const CONSTANTS = new Map<string, Value>([
  ["Pi", Complex.PI],
  ["e", Complex.E],
  ["i", Complex.I],
]);

const ONE = new Fraction(1);

const FUNCTIONS = new Map<string, (value: Value) => Value>([
  ["Delimiter", (x) => x],
  ["Negate", negate],
  ["Factorial", factorial],
  ["Abs", (x) => (isExact(x) ? x.abs() : new Complex(x.abs(), 0))],
  ["Floor", (x) => x.floor(0)],
  ["Ceil", (x) => x.ceil(0)],
  ["Sin", sine],
  ["Cos", cosine],
  ["Tan", (x) => divide(sine(x), cosine(x))],
  ["Cot", (x) => divide(cosine(x), sine(x))],
  ["Sec", (x) => divide(ONE, cosine(x))],
  ["Csc", (x) => divide(ONE, sine(x))],
  ["Arcsin", (x) => approximate(x).asin()],
  ["Arccos", (x) => approximate(x).acos()],
  ["Arctan", (x) => approximate(x).atan()],
  ["Sinh", (x) => approximate(x).sinh()],
  ["Cosh", (x) => approximate(x).cosh()],
  ["Tanh", (x) => approximate(x).tanh()],
]);

/** Letters that name a function where brackets follow. Any irregular function tells `f(2x)` from `2f(x)`. */
const NAMED_FUNCTIONS = new Map<unknown, (value: Value) => Value>([
  ["exp", (x) => power(Complex.E, x)],
  ["f", (x) => add(sine(add(x, ONE)), Complex.E)],
  ["g", (x) => add(cosine(add(x, ONE)), Complex.PI)],
]);

export function variablesOf(formula: Formula): string[] {
  if (typeof formula === "string") return CONSTANTS.has(formula) || formula === "exp" ? [] : [formula];
  if (!isOperation(formula) || formula[0] === "InverseFunction") return [];
  return formula.slice(1).flatMap(variablesOf);
}

export function valueAt(formula: Formula, point: Point): Value {
  if (typeof formula === "number") return decimal(String(formula));
  if (typeof formula === "string") return CONSTANTS.get(formula) ?? point.get(formula) ?? UNKNOWN;
  if (!isOperation(formula)) return decimal(formula.num);

  const [operator, ...operands] = formula;
  if (operator === "InvisibleOperator") return juxtaposition(operands, point);
  if (operator === "Apply" && isOperation(operands[0]) && typeof operands[0][1] === "string") {
    return valueAt([`Arc${operands[0][1].toLowerCase()}`, ...operands.slice(1)], point);
  }
  const values = operands.map((operand) => valueAt(operand, point));
  return values.length > 0 && values.every(isKnown) ? apply(operator, values, point.size > 0) : UNKNOWN;
}

/** Variables are real, so a point where a root or logarithm is not lies outside the formula's domain. */
function apply(operator: string, values: Value[], staysReal: boolean): Value {
  const [first] = values;
  const second = values.at(1);
  const inDomain = (result: Value): Value =>
    staysReal && approximate(first).im === 0 && approximate(result).im !== 0 ? UNKNOWN : result;
  const logarithm = (base: Value): Value =>
    inDomain(divide(approximate(first).log(), approximate(base).log()));
  switch (operator) {
    case "Add":
      return values.reduce(add);
    case "Multiply":
      return values.reduce(multiply);
    case "Divide":
      return values.reduce(divide);
    case "Power":
      if (!second) return UNKNOWN;
      return approximate(second).im === 0 ? inDomain(power(first, second)) : power(first, second);
    case "Sqrt":
    case "Root":
      return inDomain(power(first, divide(ONE, second ?? new Fraction(2))));
    case "Ln":
      return logarithm(second ?? Complex.E);
    case "Lb":
      return logarithm(new Fraction(2));
    case "Log":
      return logarithm(second ?? new Fraction(10));
    case "Binomial":
      return binomial(first, second ?? UNKNOWN);
    default:
      return second ? UNKNOWN : (FUNCTIONS.get(operator)?.(first) ?? UNKNOWN);
  }
}

function juxtaposition(factors: Formula[], point: Point): Value {
  if (factors.length === 0) return ONE;
  const [first, ...rest] = factors;
  const named = NAMED_FUNCTIONS.get(first);
  const argument = rest.at(0);
  if (named && argument && isOperation(argument) && argument[0] === "Delimiter") {
    return multiply(named(valueAt(argument, point)), juxtaposition(rest.slice(1), point));
  }
  return multiply(valueAt(first, point), juxtaposition(rest, point));
}

function isOperation(formula: Formula): formula is readonly [string, ...Formula[]] {
  return Array.isArray(formula);
}

function sine(angle: Value): Value {
  return withoutResidue(approximate(angle).sin(), angle);
}

function cosine(angle: Value): Value {
  return withoutResidue(approximate(angle).cos(), angle);
}

/** sin π is 1e-16 in doubles, and a huge angle has no digits left to place it on the circle. */
function withoutResidue(result: Complex, angle: Value): Value {
  const size = approximate(angle).abs();
  if (size > 1e6) return UNKNOWN;
  return result.abs() < 1e-15 * size ? Complex.ZERO : result;
}
