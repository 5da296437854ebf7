import { type Random, seededRandom, shuffled } from "../numerics/random.js";

// O is kept for origins and centres.
const LETTER_RUNS = ["ABCDEFGH", "ABCDEFGH", "PQRSTUVW", "KLMNPQRS", "DEFGHJKL", "EFGHKLMN", "RSTUVWYZ"];

/** The seeded choices from which a sample is made. */
export class Dice {
  private readonly random: Random;

  constructor(...keys: (string | number)[]) {
    this.random = seededRandom(...keys);
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.random() * items.length)];
  }

  shuffle<T>(items: readonly T[]): T[] {
    return shuffled(items, this.random);
  }

  /** An integer from low to high, both included, that passes the test. */
  integer(low: number, high: number, allowed: (value: number) => boolean = () => true): number {
    const values = Array.from({ length: high - low + 1 }, (_, i) => low + i).filter(allowed);
    if (values.length === 0) throw new RangeError(`No integer from ${low} to ${high} is allowed.`);
    return this.pick(values);
  }

  /** An integer from -limit to limit, other than zero. */
  signed(limit: number): number {
    return this.integer(-limit, limit, (value) => value !== 0);
  }

  /** Eight point names in alphabetical order. */
  letters(): string[] {
    return this.pick(LETTER_RUNS).split("");
  }

  /** The text with each `[[this|that]]` replaced by one of its alternatives. */
  phrase(text: string): string {
    return text.replace(/\[\[(.*?)\]\]/g, (_, choices: string) => this.pick(choices.split("|")));
  }
}
