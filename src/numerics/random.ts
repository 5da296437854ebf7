import { createHash } from "node:crypto";

/** Uniform numbers in [0, 1). */
export type Random = () => number;

/** An sfc32 stream that depends on its keys alone, so that results do not depend on the order of work. */
export function seededRandom(...keys: (string | number)[]): Random {
  const digest = createHash("sha256").update(JSON.stringify(keys)).digest();
  const state = Int32Array.from([0, 4, 8, 12], (offset) => digest.readInt32LE(offset));
  return () => {
    const sum = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return (sum >>> 0) / 2 ** 32;
  };
}

/** A copy in random order. */
export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const result = [...items];
  shuffle(result, random);
  return result;
}

/** In place (Fisher and Yates). */
export function shuffle(items: unknown[] | Int32Array, random: Random): void {
  for (let i = items.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [items[i], items[j]] = [items[j], items[i]];
  }
}
