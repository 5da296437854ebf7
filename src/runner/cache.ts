import type { Inputs, Outputs } from "./engine.js";

/**
 * The keys, values and recurrent states of some sequences. Each port is [rows, heads, capacity, headSize], and what
 * lies beyond a row's length is finite, and masked. A new cache has no rows.
 */
export interface Cache {
  /** The number of tokens in each row. */
  readonly lengths: readonly number[];
  readonly capacity: number;
  inputs(): Inputs | Promise<Inputs>;
  /** Makes room for up to `rows` rows of `capacity` tokens. */
  resize(rows: number, capacity: number): void;
  /** Adds a row: an empty one to a new cache, or a copy of the only row of `from`. There must be room. */
  push(from?: this): void | Promise<void>;
  /** Removes a row by moving the last one into its place. */
  remove(row: number): void;
  /** Forgets all but a row's first `length` tokens. A recurrent state cannot be wound back. */
  truncate(row: number, length: number): void;
  /** Appends the `length` tokens that a pass gave for every row. There must be room. */
  append(outputs: Outputs, length: number): void | Promise<void>;
  dispose?(): void;
}

/** Makes the caches of one engine. */
export interface Caches {
  create(): Cache;
  release?(): Promise<void>;
}

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((a, b) => a * b, 1);
}
