import { isContradictory, lettersOf, optionAt, readChoice } from "./choices.js";
import { equivalent } from "./comparison.js";
import { partsOf, taggedParts } from "./parts.js";

/**
 * Whether a final answer is the reference answer, by the policies of docs/evaluate.md.
 * `options` are the texts of a multiple-choice question's options, without their letters.
 */
export function sameAnswer(prediction: string, reference: string, options: readonly string[] = []): boolean {
  const tagged = taggedParts(reference);
  const count = tagged.length || taggedParts(prediction).length || 1;
  const [predicted, expected] = [partsOf(prediction, count), partsOf(reference, count)];
  if (!predicted || !expected) return false;
  return expected.every((part, index) => samePart(predicted[index], part, options));
}

function samePart(prediction: string, reference: string, options: readonly string[]): boolean {
  const [chosen, key] = [readChoice(prediction, options), readChoice(reference, options)];
  if (chosen && isContradictory(chosen, options)) return false;
  if (chosen && key) return chosen.letters === key.letters;
  if (chosen) return equivalent(optionAt(chosen.letters, options) ?? chosen.value ?? prediction, reference);
  if (!key) return equivalent(prediction, reference);
  if (options.length === 0) return equivalent(prediction, key.value ?? reference);
  // A value that fits two different options has not chosen between them.
  const named = lettersOf(prediction, options).map((letter) => optionAt(letter, options));
  return named.length > 0 && named.every((option) => option === optionAt(key.letters, options));
}
