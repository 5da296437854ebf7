import { withoutTextCommands } from "./notation.js";

/** Each unit's symbol, and its other spellings. */
const UNITS: Record<string, string> = {
  "°": "deg|degrees?",
  "%": "percent(?:age)?|per cent|pct",
  rad: "radians?",
  mm: "millimet(?:er|re)s?",
  cm: "centimet(?:er|re)s?",
  dm: "decimet(?:er|re)s?",
  m: "met(?:er|re)s?",
  km: "kilomet(?:er|re)s?",
  in: "inch(?:es)?",
  ft: "foot|feet",
  yd: "yards?",
  mi: "miles?",
  mg: "milligrams?",
  g: "grams?",
  kg: "kilograms?",
  lb: "lbs|pounds?",
  oz: "ounces?",
  ml: "millilit(?:er|re)s?",
  l: "lit(?:er|re)s?",
  gal: "gallons?",
  N: "newtons?",
  J: "joules?",
  W: "watts?",
  kW: "kilowatts?",
  s: "secs|seconds?",
  min: "mins|minutes?",
  h: "hrs?|hours?",
  day: "days",
  week: "weeks",
  month: "months",
  year: "years",
  dollar: "dollars",
  cent: "cents",
  am: "a\\.m\\.?",
  pm: "p\\.m\\.?",
};
const PATTERNS = Object.entries(UNITS).map(([symbol, others]) => ({
  symbol,
  pattern: new RegExp(`^(?:${symbol}|${others})$`, "i"),
}));

const SCALES: Partial<Record<string, number>> = {
  hundred: 2,
  thousand: 3,
  million: 6,
  billion: 9,
  trillion: 12,
  万: 4,
  亿: 8,
};

/** Words that say which way an amount goes, or on which scale, with their other spellings. */
const SENSES = [
  /increase|gain|profit|\bup\b|above/i,
  /decrease|loss|\bdown\b|below/i,
  /north/i,
  /south/i,
  /east/i,
  /west/i,
  /\bclockwise/i,
  /counter|anti/i,
  /\bC\b|[cC]elsius/,
  /\bF\b|[fF]ahrenheit/,
];

/** Words that change what the number before them means, and so cannot be dropped like "apples". */
const QUALIFIER =
  /\b(?:not?|or|and|more|less|fewer|least|most|than|plus|minus|over|root|factorial|dozens?|half|halves|thirds?|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths?|below zero|wrong|incorrect)\b|^(?:squared|cubed)$/i;

const TAIL =
  /(?:\\text\{[^{}]*\}|[°%]|(?<![\\\p{L}])\p{L}[\p{L}.]*)(?:\\text\{[^{}]*\}|\^\{[23]\}|[\p{L}°%/. -])*$/u;

export interface Measure {
  /** The answer without its unit. */
  amount: string;
  /** Such as `cm^2`, `°`, `%` or `base 8`; missing where there is none, or only a noun. */
  unit?: string;
  /** Which of the senses its words have, so that "5 km east" is not "5 km west". */
  sense?: string;
}

/** Parts a normalised answer from the unit or noun that follows it. */
export function readMeasure(text: string): Measure {
  const numeral = /^(\d+)_\{?(\d+)\}?$/.exec(text);
  if (numeral) return { amount: numeral[1], unit: `base ${numeral[2]}` };

  const start = tailStart(text);
  if (start === undefined) return { amount: text };
  const amount = text.slice(0, start).trim();
  const tail = withoutTextCommands(text.slice(start)).replace(/\s+/g, " ");
  const [first, ...rest] = tail.split(/ |(?<=^[万亿])/);
  const scale = SCALES[first.toLowerCase().replace(/s$/, "")];
  const sense = SENSES.filter((pattern) => pattern.test(tail)).join();
  return scale === undefined
    ? { amount, unit: unitOf(tail), sense }
    : { amount: `(${amount})\\cdot 10^{${scale}}`, unit: unitOf(rest.join(" ")), sense };
}

function tailStart(text: string): number | undefined {
  const match = TAIL.exec(text);
  if (!match) return undefined;
  const [tail] = match;
  const before = text.slice(0, match.index);
  const words = withoutTextCommands(tail);
  if (before.trim() === "" || /[-+/^_]\s*$|\\(?!pi\b)[a-z]+\s*$/.test(before) || QUALIFIER.test(words)) {
    return undefined;
  }
  if (/^(?:\\text|°|%)/.test(tail))
    return /\\(?:sin|cos|tan|cot|sec|csc)/.test(before) ? undefined : match.index;
  // Bare letters may be variables: `2m` and `3 xy` are products, but `2 m`, `2cm` and `3 cats` are measures.
  const word = /^\p{L}+/u.exec(words)?.[0] ?? "";
  const isSpaced = before.endsWith(" ");
  const isUnit = symbolOf(word) !== undefined || /^sq\b/i.test(words);
  const isClock = /^[ap]\.m/i.test(words);
  const isNoun = /^(?=.*[aeiou])(?!abc)[a-z]{3,}$|^mph$/i.test(word) && isSpaced;
  const isMetres = /^-?[\d.,]+ $/.test(before) && /^m(?:\^\{\d\})?(?:\/\w+)?$/.test(words);
  const isForeign = /\p{Lo}/u.test(word);
  const isAfterNumber = !/\p{L}/u.test(before.replace(/\\[a-z]+/g, ""));
  if (isAfterNumber && (isNoun || isForeign || isClock || (isUnit && (word.length > 1 || isMetres))))
    return match.index;
  // The first letters were a variable; a unit may still follow them.
  const later = tail.search(/\\text|°|%/);
  return later > 0 && !/\\(?:sin|cos|tan)/.test(before) ? match.index + later : undefined;
}

export function symbolOf(word: string): string | undefined {
  return PATTERNS.find(({ pattern }) => pattern.test(word))?.symbol;
}

function unitOf(tail: string): string | undefined {
  const power = /\bsq(?:uared?)?\b|\^\{2\}/i.test(tail)
    ? "^2"
    : /\bcub(?:ic|ed)\b|\^\{3\}/i.test(tail)
      ? "^3"
      : "";
  const words = tail
    .replace(/\^\{\d\}|\b(?:sq\.?|squared?|cubic|cubed)(?![a-z])/gi, " ")
    .replace(/\bmph\b/i, "mi/h")
    .replace(/\bper cent\b/i, "%")
    .replace(/(?<=[°%])/, " ")
    .split(/\/|\bper\b/i);
  const symbols = words.map((part) => symbolOf(part.trim().split(" ")[0]));
  // "5 in total" is not five inches.
  if (symbols.includes(undefined) || /^in \p{L}/u.test(tail)) return undefined;
  return symbols.join("/") + power;
}
