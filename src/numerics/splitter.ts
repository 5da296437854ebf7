import type { Random } from "./random.js";
import { MAX_ROWS, type RankedColumns } from "./ranks.js";

/** Up to this many rows, insertion sorts faster than the bitmap can be read. */
const FEW_ROWS = 20;

// Scratch space for one call of `find`. V8 compiles the address and length of a module's constant arrays into
// the loops, which makes them a quarter faster than with fields. An entry is `weight << 16 | class`.
const nodeRows = new Int32Array(MAX_ROWS);
const nodeEntries = new Int32Array(MAX_ROWS);
const bitmap = new Int32Array(MAX_ROWS / 32);
const entryAtRank = new Int32Array(MAX_ROWS);
const sortedRanks = new Int32Array(MAX_ROWS);
const sortedEntries = new Int32Array(MAX_ROWS);
const classWeights = new Int32Array(MAX_ROWS);
const leftWeights = new Int32Array(MAX_ROWS);

/** Finds a node's best split, by Gini impurity, among √d random columns. */
export class Splitter {
  readonly #ranked: RankedColumns;
  readonly #labels: Int32Array;
  /** Partly shuffled at each node, to draw without replacement. */
  readonly #columns: Int32Array;
  readonly #draws: number;
  /** The classes in the node are numbered from 0, so that small nodes do not pay for absent ones. */
  readonly #classNumbers: Int32Array;

  // The node: its distinct rows, its classes, its weight, and the sum of its classes' squared weights.
  #size = 0;
  #classes = 0;
  #weight = 0;
  #squares = 0;

  // The best split so far: its column, and the ranks of the node's rows on either side of it.
  #column = 0;
  #rankBelow = 0;
  #rankAbove = 0;

  constructor(ranked: RankedColumns, labels: Int32Array, classes: number) {
    this.#ranked = ranked;
    this.#labels = labels;
    this.#columns = Int32Array.from({ length: ranked.columns }, (_, column) => column);
    this.#draws = Math.floor(Math.sqrt(ranked.columns));
    this.#classNumbers = new Int32Array(classes);
  }

  /** Splits `rows[start]` up to `rows[end]`. False if they have one class, or no column tells them apart. */
  find(rows: Int32Array, start: number, end: number, weights: Int32Array, random: Random): boolean {
    this.#load(rows, start, end, weights);
    if (this.#classes === 1) return false;
    const columns = this.#columns;
    const { ranks, rows: stride } = this.#ranked;
    const perfect = this.#classes === 2 ? classWeights[0] * classWeights[1] : Infinity;
    let best = -1;
    // As in scikit-learn, a constant column counts as a draw, but drawing goes on until some column can
    // split.
    for (let draw = 0; draw < columns.length && (draw < this.#draws || best < 0) && best < perfect; draw++) {
      const pick = draw + Math.floor(random() * (columns.length - draw));
      const column = columns[pick];
      columns[pick] = columns[draw];
      columns[draw] = column;
      if (this.#size <= FEW_ROWS) sortByInsertion(ranks, column * stride, this.#size);
      else sortByBitmap(ranks, column * stride, this.#size);
      best = this.#classes === 2 ? this.#scanTwoClasses(column, best) : this.#scan(column, best);
    }
    return best >= 0;
  }

  /** Moves the rows that the last split sends left to the front of the range, and returns where they end. */
  partition(rows: Int32Array, start: number, end: number): number {
    const { ranks } = this.#ranked;
    const offset = this.#column * this.#ranked.rows;
    const lastLeft = this.#lastRankOnLeft();
    let boundary = start;
    for (let i = start; i < end; i++) {
      const row = rows[i];
      const goesRight = (lastLeft - ranks[offset + row]) >>> 31;
      rows[i] = rows[boundary];
      rows[boundary] = row;
      boundary += 1 - goesRight;
    }
    return boundary;
  }

  /**
   * The threshold is midway between two of the node's values, and rows from outside the node may lie between.
   */
  #lastRankOnLeft(): number {
    const { sorted } = this.#ranked;
    const offset = this.#column * this.#ranked.rows;
    let low = offset + this.#rankBelow;
    let high = offset + this.#rankAbove;
    const threshold = (sorted[low] + sorted[high]) / 2;
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (sorted[middle] <= threshold) low = middle;
      else high = middle;
    }
    return low - offset;
  }

  #load(rows: Int32Array, start: number, end: number, weights: Int32Array): void {
    const labels = this.#labels;
    const numbers = this.#classNumbers.fill(-1);
    const size = end - start;
    let classes = 0;
    for (let i = 0; i < size; i++) {
      const row = rows[start + i];
      const label = labels[row];
      const weight = weights[row];
      if (numbers[label] < 0) {
        classWeights[classes] = 0;
        numbers[label] = classes++;
      }
      nodeRows[i] = row;
      nodeEntries[i] = (weight << 16) | numbers[label];
      classWeights[numbers[label]] += weight;
    }
    // The bitmap takes rows four at a time, and marking one twice does no harm.
    for (let i = size; i % 4 !== 0; i++) {
      nodeRows[i] = nodeRows[0];
      nodeEntries[i] = nodeEntries[0];
    }
    this.#size = size;
    this.#classes = classes;
    this.#weight = 0;
    this.#squares = 0;
    for (let c = 0; c < classes; c++) {
      this.#weight += classWeights[c];
      this.#squares += classWeights[c] * classWeights[c];
    }
  }

  /**
   * Tries every threshold of the sorted column, and returns the best score so far. With l and r the weights
   * of each class on the two sides, the least impurity is the highest Σl² / Σl + Σr² / Σr.
   */
  #scan(column: number, best: number): number {
    const total = this.#weight;
    for (let c = 0; c < this.#classes; c++) leftWeights[c] = 0;
    let left = 0;
    let leftSquares = 0;
    let rightSquares = this.#squares;
    let next = sortedEntries[0];
    for (let i = 1, size = this.#size; i < size; i++) {
      const weight = next >>> 16;
      const c = next & 0xffff;
      next = sortedEntries[i];
      const classWeight = classWeights[c];
      const before = leftWeights[c];
      const after = (before + weight) | 0;
      leftWeights[c] = after;
      const growth = Math.imul(weight, before + after);
      left = (left + weight) | 0;
      leftSquares = (leftSquares + growth) | 0;
      rightSquares = (rightSquares + growth - Math.imul(weight << 1, classWeight)) | 0;
      const score = leftSquares / left + rightSquares / ((total - left) | 0);
      if (score > best && this.#accept(column, i)) best = score;
    }
    return best;
  }

  /** The same order of splits from two running sums: the score is (l₁ Σr − r₁ Σl)² / (Σl Σr). */
  #scanTwoClasses(column: number, best: number): number {
    const total = this.#weight;
    const ones = classWeights[1];
    let left = 0;
    let leftOnes = 0;
    for (let i = 1, size = this.#size; i < size; i++) {
      const entry = sortedEntries[i - 1];
      const weight = entry >>> 16;
      left = (left + weight) | 0;
      leftOnes = (leftOnes + (weight & -(entry & 1))) | 0;
      const excess = (Math.imul(leftOnes, total) - Math.imul(ones, left)) | 0;
      const score = (excess * excess) / Math.imul(left, total - left);
      if (score > best && this.#accept(column, i)) best = score;
    }
    return best;
  }

  /** Keeps the split that has `count` rows on its left, unless it would come between equal values. */
  #accept(column: number, count: number): boolean {
    const { sorted, rows } = this.#ranked;
    const below = sortedRanks[count - 1];
    const above = sortedRanks[count];
    if (sorted[column * rows + below] === sorted[column * rows + above]) return false;
    this.#column = column;
    this.#rankBelow = below;
    this.#rankAbove = above;
    return true;
  }
}

/** Sets a bit for each rank in the node, and reads the bits back in order. Leaves the bitmap clear. */
function sortByBitmap(ranks: Uint16Array, offset: number, size: number): void {
  // Loads can stall behind a store to a computed address, so four rows are loaded before any is stored.
  for (let i = 0; i < size; i += 4) {
    const rank0 = ranks[(offset + nodeRows[i]) | 0];
    const rank1 = ranks[(offset + nodeRows[i | 1]) | 0];
    const rank2 = ranks[(offset + nodeRows[i | 2]) | 0];
    const rank3 = ranks[(offset + nodeRows[i | 3]) | 0];
    const entry0 = nodeEntries[i];
    const entry1 = nodeEntries[i | 1];
    const entry2 = nodeEntries[i | 2];
    const entry3 = nodeEntries[i | 3];
    bitmap[rank0 >> 5] |= 1 << rank0;
    bitmap[rank1 >> 5] |= 1 << rank1;
    bitmap[rank2 >> 5] |= 1 << rank2;
    bitmap[rank3 >> 5] |= 1 << rank3;
    entryAtRank[rank0] = entry0;
    entryAtRank[rank1] = entry1;
    entryAtRank[rank2] = entry2;
    entryAtRank[rank3] = entry3;
  }
  for (let word = 0, count = 0; count < size; word++) {
    let bits = bitmap[word];
    bitmap[word] = 0;
    while (bits !== 0) {
      const rest = bits & (bits - 1);
      const rank = (word << 5) | (31 - Math.clz32(bits ^ rest));
      sortedEntries[count] = entryAtRank[rank];
      sortedRanks[count++] = rank;
      bits = rest;
    }
  }
}

/**
 * Sorts keys of `rank << 16 | place in the node`, with arithmetic in place of branches that would mispredict.
 */
function sortByInsertion(ranks: Uint16Array, offset: number, size: number): void {
  for (let i = 0; i < size; i++) sortedRanks[i] = (ranks[(offset + nodeRows[i]) | 0] << 16) | i;
  for (let i = 1; i < size; i++) {
    let carried = sortedRanks[i];
    for (let j = 0; j < i; j++) {
      const other = sortedRanks[j];
      const gap = (other - carried) | 0;
      const lower = (carried + (gap & (gap >> 31))) | 0;
      sortedRanks[j] = lower;
      carried ^= other ^ lower;
    }
    sortedRanks[i] = carried;
  }
  for (let i = 0; i < size; i++) {
    sortedEntries[i] = nodeEntries[sortedRanks[i] & 0xffff];
    sortedRanks[i] >>= 16;
  }
}
