import { type Answer, readAnswer } from "./answer.js";
import { approximate } from "./arithmetic.js";
import type { Formula } from "./formula.js";
import { factorBetween } from "./identity.js";
import { LONGEST_FORMULA, normalise, spellingOf } from "./notation.js";
import { isConstant, type Quantity, readQuantity, sameQuantity } from "./quantity.js";

type Of<Kind extends Answer["kind"]> = Extract<Answer, { kind: Kind }>;

/** Whether two written answers are the same mathematics. */
export function equivalent(prediction: string, reference: string): boolean {
  if (Math.max(prediction.length, reference.length) > LONGEST_FORMULA) return prediction === reference;
  const texts = [normalise(prediction), normalise(reference)];
  if (texts.includes("")) return false;
  if (spellingOf(texts[0]) === spellingOf(texts[1])) return true;

  const answers = texts.map((text) => readAnswer(text));
  const [predicted, expected] = answers;
  if (same(predicted, expected)) return true;
  // "1/2 or 0.5" gives one value twice.
  if (predicted.kind === "list" && predicted.isBare && expected.kind !== "list") {
    const isOneUnknown = new Set(predicted.items.map(unknownOf).filter(Boolean)).size <= 1;
    if (isOneUnknown && predicted.items.every((item) => same(item, expected))) return true;
  }
  // Beside a variable the sign is often left out, or put elsewhere: `180° - 2x` is `(180 - 2x)°`.
  if (texts.some((text) => /° ?[-+]/.test(text)) && !/\\(?:pi|sin|cos|tan)|rad/.test(texts.join())) {
    return equivalent(texts[0].replaceAll("°", ""), texts[1].replaceAll("°", ""));
  }
  // The `m` of `5m` is a variable, unless the other answer shows that a length is meant.
  const isLength = answers.map(valueOf).map((answer) => answer.kind === "quantity" && isConstant(answer));
  const spaced = texts.map((text) => text.replace(/(?<=[\d}]) ?m(?=(?:\^\{[23]\})?$)/, "\\text{m}"));
  if (spaced.join() !== texts.join() && (isLength[1] || (isLength[0] && /\bm(?:et|\b)/.test(texts[0])))) {
    return same(readAnswer(spaced[0]), readAnswer(spaced[1]));
  }
  // Beside a list, `100,200` is a list as well.
  const isListed = answers.some(({ kind }) => kind === "list") && !texts.some((text) => /,0\d\d/.test(text));
  return isListed && same(readAnswer(texts[0], "separate"), readAnswer(texts[1], "separate"));
}

/** `a` is always of the prediction and `b` of the reference, since rounding is not symmetric. */
function same(a: Answer, b: Answer): boolean {
  if (a.kind === "named" || b.kind === "named") return sameNamed(a, b);
  if (a.kind === "relation" && b.kind === "relation") return sameRelation(a, b) || sameRange(a, b);
  if (a.kind === "relation" || b.kind === "relation") return sameRange(a, b);
  if (a.kind === "text" || b.kind === "text") return wordsOf(a) === wordsOf(b);
  if (a.kind === "quantity" && b.kind === "quantity") return sameQuantity(a, b);
  if (a.kind === "ratio" || b.kind === "ratio") return sameRatio(a, b);
  if (a.kind === "list" && b.kind === "list") {
    // Roots are listed with either word, but conditions are not.
    const areOpposed = a.connective && b.connective && a.connective !== b.connective;
    const hasExclusion = a.items.some((item) => item.kind === "relation" && item.signs.includes("\\ne"));
    return !(areOpposed && hasExclusion) && sameList(a.items, b.items);
  }
  // Two values are not the closed interval between them.
  if (a.kind === "list" && b.kind === "tuple" && b.brackets === "[]" && b.items.length === 2) return false;
  if (a.kind === "tuple" && b.kind === "tuple") {
    // Three numbers are no interval, so Python's list is the tuple.
    return (a.brackets === b.brackets || a.items.length > 2) && inOrder(a.items, b.items, same);
  }
  if (a.kind === "matrix" && b.kind === "matrix") {
    return inOrder(a.rows, b.rows, (left, right) => inOrder(left, right, same));
  }
  const [left, right] = [coordinatesOf(a), coordinatesOf(b)];
  return left !== undefined && right !== undefined && inOrder(left, right, same);
}

function sameNamed(a: Answer, b: Answer): boolean {
  if (a.kind === "named" && b.kind === "named") {
    if (!areRivals(a.name, b.name) && same(a.value, b.value)) return true;
  } else if (same(valueOf(a), valueOf(b))) {
    return true;
  }
  const [left, right] = [equationOf(a), equationOf(b)];
  return left !== undefined && right !== undefined && sameRelation(left, right);
}

/** Names of one form, such as `x` and `y` or `AB` and `CD`, are of different things. `S` and "area" may not be. */
function areRivals(a: string, b: string): boolean {
  const form = (name: string): string =>
    name.replace(/[a-z]+/g, (word) => (word.length > 1 ? "word" : "x")).replace(/[A-Z]/g, "A");
  const backwards = (points: string): string => Array.from(points).reverse().join("");
  return form(a) === form(b) && a !== b && a !== b.replace(/[A-Z]+$/, backwards);
}

function valueOf(answer: Answer): Answer {
  return answer.kind === "named" ? answer.value : answer;
}

function equationOf(answer: Answer): Of<"relation"> | undefined {
  if (answer.kind !== "named") return answer.kind === "relation" ? answer : undefined;
  const subject = readQuantity(answer.name);
  return subject && { kind: "relation", sides: [subject, answer.value], signs: ["="], names: [] };
}

/** The same after moving terms across, and multiplying by a constant that keeps an inequality's direction. */
function sameRelation(a: Of<"relation">, b: Of<"relation">): boolean {
  if (a.signs.join() !== b.signs.join()) return false;
  if (inOrder(a.sides, b.sides, same)) return true;
  const [left, right] = [differenceOf(a), differenceOf(b)];
  const factor = left && right && factorBetween(left, right);
  return factor ? ["=", "\\ne"].includes(a.signs[0]) || approximate(factor).re > 0 : false;
}

function differenceOf({ sides }: Of<"relation">): Formula | undefined {
  const [left, right] = sides;
  if (sides.length > 2 || left.kind !== "quantity" || right.kind !== "quantity") return undefined;
  // A unit would be lost in the difference.
  if (left.unit ?? right.unit) return undefined;
  return isConstant(left) && isConstant(right) ? undefined : ["Add", left.formula, ["Negate", right.formula]];
}

function sameRange(a: Answer, b: Answer): boolean {
  const [left, right] = [a, b].map((answer) => (answer.kind === "relation" ? intervalOf(answer) : answer));
  const isListed = [a, b].some((answer) => valueOf(answer).kind === "list");
  return left !== undefined && right !== undefined && !isListed && same(left, right);
}

/** `1 < x \le 2` as `x \in (1, 2]`. */
function intervalOf({ sides, signs, names }: Of<"relation">): Answer | undefined {
  const subjects = sides.flatMap((side, index) =>
    side.kind === "quantity" && isConstant(side) ? [] : [index],
  );
  const [subject] = subjects;
  const name = names[subject];
  const isBetween = subjects.length === 1 && subject <= 1 && sides.length - subject <= 2;
  if (name === undefined || !isBetween || !signs.every((sign) => ["<", "\\le"].includes(sign)))
    return undefined;
  const low: Answer = subject === 0 ? { kind: "text", text: "-\\infty" } : sides[0];
  const high: Answer = sides.at(subject + 1) ?? { kind: "text", text: "\\infty" };
  const brackets = (signs[subject - 1] === "\\le" ? "[" : "(") + (signs[subject] === "\\le" ? "]" : ")");
  return { kind: "named", name, value: { kind: "tuple", items: [low, high], brackets } };
}

function wordsOf(answer: Answer): string | undefined {
  if (answer.kind === "quantity") return typeof answer.formula === "string" ? answer.formula : undefined;
  if (answer.kind !== "text") return undefined;
  const words = spellingOf(answer.text).replace(/^\+(?=\\infty)/, "");
  return /^[\p{L}\s'-]{2,}$/u.test(words) ? words.toLowerCase() : words;
}

/** 4:30 is not 2:15 where both could be times of day. */
function sameRatio(a: Answer, b: Answer): boolean {
  if (a.kind === "ratio" && b.kind === "ratio") {
    if (inOrder(a.terms, b.terms, sameQuantity)) return true;
    const isTime = (a.isClock && b.isClock) || [...a.terms, ...b.terms].some(({ unit }) => unit);
    return !isTime && inOrder(quotientsOf(a), quotientsOf(b), sameQuantity);
  }
  return inOrder(quotientsOf(a), quotientsOf(b), sameQuantity);
}

function quotientsOf(answer: Answer): Quantity[] {
  if (answer.kind !== "ratio") return answer.kind === "quantity" ? [answer] : [];
  return answer.terms.slice(1).map(({ formula }, index) => ({
    kind: "quantity",
    formula: ["Divide", answer.terms[index].formula, formula],
    isFloat: false,
  }));
}

/** In any order, unless the values have different names: `x = 1, y = 2` is neither `2, 1` nor `x = 2, y = 1`. */
function sameList(a: Answer[], b: Answer[]): boolean {
  const [left, right] = [a, b].map((items) => items.map(unknownOf));
  if (![left, right].some((names) => new Set(names.filter(Boolean)).size > 1)) return inAnyOrder(a, b, same);
  if (left.toSorted().join() !== right.toSorted().join()) return inOrder(a, b, same);
  return inAnyOrder(a, b, (x, y) => unknownOf(x) === unknownOf(y) && same(x, y));
}

/** `x_1` and `x_2` are roots of one unknown, numbered in no fixed order. */
function unknownOf(answer: Answer): string {
  return answer.kind === "named" ? answer.name.replace(/^([a-z])_[1-4]$/, "$1") : "";
}

/** A point may be written as a tuple, a vector, or its values one after another. */
function coordinatesOf(answer: Answer): Answer[] | undefined {
  switch (answer.kind) {
    case "tuple":
      return ["()", "[]"].includes(answer.brackets) ? answer.items : undefined;
    case "list": {
      const names = answer.items.flatMap((item) => (item.kind === "named" ? [item.name] : []));
      const areAlternatives = answer.connective === "or" || new Set(names).size < names.length;
      return answer.isBare && !areAlternatives ? inOrderOfAxes(answer.items) : undefined;
    }
    case "matrix":
      return answer.rows.length === 1 || answer.rows.every((row) => row.length === 1)
        ? answer.rows.flat()
        : undefined;
    default:
      return undefined;
  }
}

function inOrderOfAxes(items: Answer[]): Answer[] {
  const areAxes = items.every((item) => /^[xyz]$/.test(unknownOf(item)));
  return areAxes ? items.toSorted((a, b) => unknownOf(a).localeCompare(unknownOf(b))) : items;
}

function inOrder<Item>(a: Item[], b: Item[], match: (a: Item, b: Item) => boolean): boolean {
  return a.length === b.length && a.every((item, index) => match(item, b[index]));
}

function inAnyOrder(a: Answer[], b: Answer[], match: (a: Answer, b: Answer) => boolean): boolean {
  if (a.length !== b.length) return false;
  const unmatched = new Set(b);
  return a.every((item) => {
    const partner = [...unmatched].find((other) => match(item, other));
    return partner !== undefined && unmatched.delete(partner);
  });
}
