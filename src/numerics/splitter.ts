import type { Random } from "./random.js";
import type { RankedColumns } from "./ranks.js";

/**
 * Finds a node's best Gini split among √d random columns. With l and r the weights of each class on either side,
 * the best split has the highest score, Σl² / Σl + Σr² / Σr.
 *
 * Nothing is compared to sort a node: its ranks are set in a bitmap and read back in order.
 */
export class Splitter {
  /** After `find`: rows go left if their value in this column is at most the threshold. */
  #column = 0;
  #threshold = 0;

  readonly #ranked: RankedColumns;
  readonly #labels: Int32Array;
  /** Partly shuffled at each node, to draw without replacement. */
  readonly #columns: Int32Array;
  readonly #draws: number;

  /** The node's rows, and for each `weight << 16 | class`, with the node's classes numbered from 0. */
  readonly #rows: Int32Array;
  readonly #entries: Int32Array;
  readonly #classNumbers: Int32Array;
  readonly #classWeights: Int32Array;
  #size = 0;
  #classes = 0;
  #weight = 0;
  #squares = 0;
  #score = 0;

  readonly #bitmap: Int32Array;
  readonly #entryAtRank: Int32Array;
  readonly #sortedRanks: Int32Array;
  readonly #leftWeights: Int32Array;

  constructor(ranked: RankedColumns, labels: Int32Array, classes: number) {
    const { rows, columns } = ranked;
    this.#ranked = ranked;
    this.#labels = labels;
    this.#columns = Int32Array.from({ length: columns }, (_, column) => column);
    this.#draws = Math.floor(Math.sqrt(columns));
    this.#rows = new Int32Array(rows);
    this.#entries = new Int32Array(rows);
    this.#classNumbers = new Int32Array(classes);
    this.#classWeights = new Int32Array(classes);
    this.#bitmap = new Int32Array(Math.ceil(rows / 32));
    this.#entryAtRank = new Int32Array(rows);
    this.#sortedRanks = new Int32Array(rows);
    this.#leftWeights = new Int32Array(classes);
  }

  /** Splits `rows[start]` up to `rows[end]`. False if they have one class, or no column tells them apart. */
  find(rows: Int32Array, start: number, end: number, weights: Int32Array, random: Random): boolean {
    this.#load(rows, start, end, weights);
    if (this.#classes === 1) return false;
    const columns = this.#columns;
    this.#score = 0;
    // As in scikit-learn, a constant column counts as a draw, but drawing goes on until some column can split.
    for (let draw = 0; draw < columns.length && (draw < this.#draws || this.#score === 0); draw++) {
      const pick = draw + Math.floor(random() * (columns.length - draw));
      const column = columns[pick];
      columns[pick] = columns[draw];
      columns[draw] = column;
      this.#sort(column);
      this.#scan(column);
      // Both sides are pure, which nothing can beat.
      if (this.#score === this.#weight) break;
    }
    return this.#score > 0;
  }

  /** Moves the rows that the last split sends left to the front of the range, and returns where they end. */
  partition(rows: Int32Array, start: number, end: number): number {
    const { ranks, sorted } = this.#ranked;
    const offset = this.#column * this.#ranked.rows;
    const threshold = this.#threshold;
    let boundary = start;
    for (let i = start; i < end; i++) {
      const row = rows[i];
      rows[i] = rows[boundary];
      rows[boundary] = row;
      boundary += Number(sorted[offset + ranks[offset + row]] <= threshold);
    }
    return boundary;
  }

  #load(rows: Int32Array, start: number, end: number, weights: Int32Array): void {
    const numbers = this.#classNumbers.fill(-1);
    const classWeights = this.#classWeights.fill(0);
    let classes = 0;
    for (let i = start; i < end; i++) {
      const row = rows[i];
      const label = this.#labels[row];
      if (numbers[label] < 0) numbers[label] = classes++;
      classWeights[numbers[label]] += weights[row];
      this.#rows[i - start] = row;
      this.#entries[i - start] = (weights[row] << 16) | numbers[label];
    }
    this.#size = end - start;
    this.#classes = classes;
    this.#weight = 0;
    this.#squares = 0;
    for (let c = 0; c < classes; c++) {
      this.#weight += classWeights[c];
      this.#squares += classWeights[c] * classWeights[c];
    }
  }

  #sort(column: number): void {
    const { ranks } = this.#ranked;
    const offset = column * this.#ranked.rows;
    const rows = this.#rows;
    const entries = this.#entries;
    const bitmap = this.#bitmap;
    const entryAtRank = this.#entryAtRank;
    const sortedRanks = this.#sortedRanks;
    const size = this.#size;
    for (let i = 0; i < size; i++) {
      const rank = ranks[(offset + rows[i]) | 0];
      bitmap[rank >> 5] |= 1 << rank;
      entryAtRank[rank] = entries[i];
    }
    for (let word = 0, count = 0; count < size; word++) {
      let bits = bitmap[word];
      bitmap[word] = 0;
      while (bits !== 0) {
        sortedRanks[count++] = (word << 5) | (31 - Math.clz32(bits & -bits));
        bits &= bits - 1;
      }
    }
  }

  #scan(column: number): void {
    const { sorted } = this.#ranked;
    const offset = column * this.#ranked.rows;
    const entryAtRank = this.#entryAtRank;
    const sortedRanks = this.#sortedRanks;
    const classWeights = this.#classWeights;
    const leftWeights = this.#leftWeights;
    const total = this.#weight;
    for (let c = 0; c < this.#classes; c++) leftWeights[c] = 0;
    let best = this.#score;
    let left = 0;
    let leftSquares = 0;
    let rightSquares = this.#squares;
    for (let i = 0, last = this.#size - 1; i < last; i++) {
      const entry = entryAtRank[sortedRanks[i]];
      const weight = entry >>> 16;
      const c = entry & 0xffff;
      const before = leftWeights[c];
      const after = (before + weight) | 0;
      leftWeights[c] = after;
      left = (left + weight) | 0;
      const growth = Math.imul(weight, before + after);
      leftSquares = (leftSquares + growth) | 0;
      rightSquares = (rightSquares + growth - Math.imul(weight << 1, classWeights[c])) | 0;
      const score = leftSquares / left + rightSquares / (total - left);
      if (score > best) {
        const below = sorted[offset + sortedRanks[i]];
        const above = sorted[offset + sortedRanks[i + 1]];
        if (below === above) continue;
        best = score;
        this.#column = column;
        this.#threshold = (below + above) / 2;
      }
    }
    this.#score = best;
  }
}
