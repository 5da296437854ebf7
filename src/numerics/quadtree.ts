/** Barnes and Hut's θ: a cell acts as one body when its width is under this share of its distance. */
const ANGLE = 0.5;

/**
 * The kernel 1 / (1 + d²) is flat across a cell this narrow, so it is a leaf, however many points it holds.
 */
const LEAF_WIDTH = 0.02;

/**
 * A cell is four numbers: its centre of mass (x, y), its mass, and the squared distance at which it must
 * open.
 */
const FIELDS = 4;

/** Sums t-SNE's repulsive forces in O(n log n). Points and forces are interleaved: x₀, y₀, x₁, y₁, … */
export class Quadtree {
  /** In depth-first order, so a cell's first child follows it. */
  readonly #cells: Float64Array;
  /** For each cell, the first cell after its descendants. */
  readonly #skips: Int32Array;
  /** Offsets of the points, arranged so that each cell is a range. */
  readonly #order: Int32Array;
  readonly #points: Float64Array;
  #count = 0;

  constructor(points: Float64Array) {
    const n = points.length / 2;
    // Every inner cell has at least two children, so there are fewer than 2n cells.
    this.#cells = new Float64Array(2 * n * FIELDS);
    this.#skips = new Int32Array(2 * n);
    this.#order = Int32Array.from({ length: n }, (_, i) => 2 * i);
    this.#points = points;
  }

  /**
   * With wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²) at the points' present places, writes Σⱼ wᵢⱼ² (yᵢ − yⱼ) and returns Σ wᵢⱼ
   * over i ≠ j.
   */
  repel(forces: Float64Array): number {
    const cells = this.#cells;
    const skips = this.#skips;
    const order = this.#order;
    const points = this.#points;
    this.#count = 0;
    this.#addCell(0, order.length);
    const count = this.#count;

    let total = 0;
    // In tree order, each point opens nearly the same cells as the last, which the branch predictor learns.
    for (let i = 0; i < order.length; i++) {
      const point = order[i];
      const x = points[point];
      const y = points[point + 1];
      let forceX = 0;
      let forceY = 0;
      for (let cell = 0; cell < count;) {
        const at = (cell * FIELDS) | 0;
        const dx = x - cells[at];
        const dy = y - cells[(at + 1) | 0];
        const squared = dx * dx + dy * dy;
        if (squared < cells[(at + 3) | 0]) {
          cell++;
          continue;
        }
        const kernel = 1 / (1 + squared);
        const weight = cells[(at + 2) | 0] * kernel;
        total += weight;
        forceX += weight * kernel * dx;
        forceY += weight * kernel * dy;
        cell = skips[cell];
      }
      forces[point] = forceX;
      forces[point + 1] = forceY;
    }
    // Each point has met itself, with a weight of 1.
    return total - order.length;
  }

  #addCell(start: number, end: number): void {
    if (start === end) return;
    const points = this.#points;
    const order = this.#order;
    let sumX = points[order[start]];
    let sumY = points[order[start] + 1];
    let left = sumX;
    let right = sumX;
    let bottom = sumY;
    let top = sumY;
    for (let i = start + 1; i < end; i++) {
      const x = points[order[i]];
      const y = points[order[i] + 1];
      sumX += x;
      sumY += y;
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < bottom) bottom = y;
      if (y > top) top = y;
    }
    const width = Math.max(right - left, top - bottom);
    const cell = this.#count++;
    this.#cells[cell * FIELDS] = sumX / (end - start);
    this.#cells[cell * FIELDS + 1] = sumY / (end - start);
    this.#cells[cell * FIELDS + 2] = end - start;
    this.#cells[cell * FIELDS + 3] = width > LEAF_WIDTH ? (width * width) / (ANGLE * ANGLE) : 0;

    if (width > LEAF_WIDTH) {
      const middle = this.#partition(start, end, 0, (left + right) / 2);
      const first = this.#partition(start, middle, 1, (bottom + top) / 2);
      const third = this.#partition(middle, end, 1, (bottom + top) / 2);
      this.#addCell(start, first);
      this.#addCell(first, middle);
      this.#addCell(middle, third);
      this.#addCell(third, end);
    }
    this.#skips[cell] = this.#count;
  }

  /** Moves the points below `threshold` on one axis to the front of the range, and returns where they end. */
  #partition(start: number, end: number, axis: number, threshold: number): number {
    const points = this.#points;
    const order = this.#order;
    let boundary = start;
    for (let i = start; i < end; i++) {
      const point = order[i];
      if (points[point + axis] < threshold) {
        order[i] = order[boundary];
        order[boundary++] = point;
      }
    }
    return boundary;
  }
}
