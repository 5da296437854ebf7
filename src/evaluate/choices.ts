import { letterOf } from "../traces/options.js";
import { equivalent } from "./comparison.js";
import { LONGEST_FORMULA, normalise, spellingOf, withoutTextCommands } from "./notation.js";

/** The options that an answer names by letter. */
export interface Choice {
  /** In alphabetical order. */
  letters: string;
  /** What follows the letter, as in `(B) 108`. */
  value?: string;
}

/** A question may list its options itself, so without any the usual letters are still recognised. */
const USUAL_OPTIONS = 5;

const LABEL = /^(?:option|choice|answer)s? ?/i;
const LETTERS = /^\(? ?[A-Z] ?\)?(?:(?:,? (?:and|or) | ?,? ?)\(? ?[A-Z] ?\)?){0,9}$/;
const LETTER_FIRST = /^(?:\( ?([A-Z]) ?\)[.:]?|([A-Z]) ?(?:\)|\.|:(?= )))\s*(\S.*)$/;
const FURTHER_LETTER = /(?:\bor|\band|[,\d]) \(?([A-Z])[.)] (?![a-z]{2})/g;
const LETTER_BESIDE = /^([A-Z]) (.+)$/;
const LETTER_LAST = /^(.*\S)(?<!\bnot|n't) \((?:option |choice )?([A-Z])\)$/i;

export function readChoice(answer: string, options: readonly string[]): Choice | undefined {
  if (answer.length > LONGEST_FORMULA) return undefined;
  const text = withoutTextCommands(normalise(answer)).replace(/\s+/g, " ").replace(LABEL, "");
  const choice = choiceIn(text, options);
  const last = letterOf((options.length || USUAL_OPTIONS) - 1);
  return choice && Array.from(choice.letters).every((letter) => letter <= last) ? choice : undefined;
}

function choiceIn(text: string, options: readonly string[]): Choice | undefined {
  const isValue = options.some((option) => spellingOf(normalise(option)) === spellingOf(text));
  if (/^\(? ?[A-Z] ?\)?$/.test(text) || (options.length > 0 && !isValue && /^\(? ?[a-z] ?\)?$/.test(text))) {
    return { letters: text.replace(/\W/g, "").toUpperCase() };
  }
  if (isValue) return undefined;
  const first = LETTER_FIRST.exec(text);
  const isLabelled = first !== null && lettersOf(first[3], options).length > 0;
  if (options.length > 0 && !isLabelled && LETTERS.test(text))
    return { letters: sorted(text.replace(/[^A-Z]/g, "")) };
  if (first) {
    const letter = first.at(1) ?? first[2];
    const others = [...first[3].matchAll(FURTHER_LETTER)].map((match) => match[1]);
    return others.length > 0
      ? { letters: sorted(letter + others.join("")) }
      : { letters: letter, value: first[3] };
  }
  const beside = LETTER_BESIDE.exec(text);
  if (beside && lettersOf(beside[2], options).length > 0) return { letters: beside[1], value: beside[2] };
  const last = options.length > 0 ? LETTER_LAST.exec(text) : null;
  return last ? { letters: last[2].toUpperCase(), value: last[1] } : undefined;
}

function sorted(letters: string): string {
  return [...new Set(letters)].sort().join("");
}

/** The letters of the options that a value is. One that is spelled alike comes before those that are equal. */
export function lettersOf(value: string, options: readonly string[]): string[] {
  if (value.length > LONGEST_FORMULA) return [];
  const where = (test: (option: string) => boolean): string[] =>
    options.flatMap((option, index) => (test(option) ? [letterOf(index)] : []));
  const alike = where((option) => spellingOf(normalise(option)) === spellingOf(normalise(value)));
  return alike.length > 0 ? alike : where((option) => equivalent(value, option));
}

/** Whether a letter comes with the value of another option. */
export function isContradictory({ letters, value }: Choice, options: readonly string[]): boolean {
  const named = value === undefined ? [] : lettersOf(value, options);
  return named.length > 0 && !named.includes(letters);
}

export function optionAt(letters: string, options: readonly string[]): string | undefined {
  return options.find((_, index) => letterOf(index) === letters);
}
