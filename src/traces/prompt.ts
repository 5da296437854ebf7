import { letterOf } from "./options.js";
import type { Trace } from "./trace.js";

const PLACEHOLDER = /<image[ _]?\d*>/;

/** The question as a text-only model gets it: no image placeholders, and the choices listed once. */
export function userMessage({ question, options }: Pick<Trace, "question" | "options">): string {
  return problemText({ question: withoutPlaceholders(question), options: options.map(withoutPlaceholders) });
}

/** The question with its choices listed once, and its image placeholders in place. */
export function problemText({ question, options }: Pick<Trace, "question" | "options">): string {
  if (options.length === 0 || listsOptions(withoutPlaceholders(question), options.map(withoutPlaceholders))) {
    return question;
  }
  const lines = options.map((option, index) => `(${letterOf(index)}) ${option}`.trimEnd());
  return [question.trimEnd(), ...lines].join("\n");
}

/** The text on either side of a placeholder is left with one gap: the widest that was there. */
export function withoutPlaceholders(text: string): string {
  if (!PLACEHOLDER.test(text)) {
    return text;
  }
  const joined = text.split(PLACEHOLDER).reduce((before, after) => {
    const gaps = [
      before.slice(before.trimEnd().length),
      after.slice(0, after.length - after.trimStart().length),
    ];
    const gap = gaps.find((each) => each.includes("\n")) ?? (/^[.,;:?!)]/.test(after) ? "" : " ");
    return before.trimEnd() + gap + after.trimStart();
  });
  return joined.trim();
}

/** Each image goes where its placeholder is. Where they do not pair up, the images go first. */
export function withImages<Image extends object>(text: string, images: readonly Image[]): (string | Image)[] {
  const pieces = text.split(/<image[ _]?(\d*)>/);
  const order = pieces
    .filter((_, index) => index % 2 === 1)
    .map((number, place) => (number ? Number(number) - 1 : place));
  if (images.length === 0 || order.toSorted((a, b) => a - b).join() !== [...images.keys()].join()) {
    return [...images, withoutPlaceholders(text)];
  }
  return pieces.flatMap((piece, index): (string | Image)[] => {
    if (index % 2 === 1) return [images[order[index >> 1]]];
    return piece.trim() === "" ? [] : [piece];
  });
}

/** Each choice must follow its own letter: a geometry question is full of A, B and C, and of the numbers. */
function listsOptions(question: string, options: string[]): boolean {
  const plain = (text: string): string => text.replace(/\\(?:text|math)[a-z]*|\\[ ,;]|[\s$*{}~]/g, "");
  const text = plain(question);
  let from = 0;
  return options.every((option, index) => {
    const letters = [letterOf(index), letterOf(index).toLowerCase()];
    const labels = letters.flatMap((letter) => [")", ".", ":", "]"].map((mark) => letter + mark));
    // Choices that are only their letters stand for pictures, or for texts that the question gives.
    const body = option.trim() === letterOf(index) ? "" : plain(option);
    const places = labels.map((label) => text.indexOf(label + body, from)).filter((place) => place >= 0);
    from = Math.min(...places) + 1;
    return places.length > 0;
  });
}
