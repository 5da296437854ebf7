/** The factor of H = L Lᵀ, kept up to date in O(size²) as H gains and loses a row and column. */
export class Cholesky {
  size = 0;
  /** The rows of L, packed: row i starts at i (i + 1) / 2. */
  #packed = new Float64Array(1024);

  /** Extends H. `solved` is L⁻¹ times the new column, and pivot² is the new diagonal entry less ‖solved‖². */
  append(solved: Float64Array, pivot: number): void {
    const start = rowStart(this.size);
    if (rowStart(this.size + 1) > this.#packed.length) {
      const larger = new Float64Array(2 * this.#packed.length);
      larger.set(this.#packed);
      this.#packed = larger;
    }
    for (let j = 0; j < this.size; j++) this.#packed[start + j] = solved[j];
    this.#packed[start + this.size++] = pivot;
  }

  /**
   * Deletes a row and column of H. Each of `solved`, a vector L⁻¹ b, becomes the same for the smaller H and
   * b.
   */
  remove(index: number, solved: Float64Array[]): void {
    const l = this.#packed;
    const size = --this.size;
    // Each later row moves up and is then one entry too long. Rotating pairs of columns folds that entry in.
    for (let i = index; i < size; i++) {
      const start = rowStart(i + 1);
      const radius = Math.sqrt(l[start + i] ** 2 + l[start + i + 1] ** 2);
      const cos = l[start + i] / radius;
      const sin = l[start + i + 1] / radius;
      for (let row = i + 1, at = start + i; row <= size; row++, at = (at + row) | 0) {
        const left = l[at];
        const right = l[(at + 1) | 0];
        l[at] = cos * left + sin * right;
        l[(at + 1) | 0] = cos * right - sin * left;
      }
      for (const vector of solved) {
        const left = vector[i];
        vector[i] = cos * left + sin * vector[i + 1];
        vector[i + 1] = cos * vector[i + 1] - sin * left;
      }
      l.copyWithin(rowStart(i), start, start + i + 1);
    }
  }

  /** x ← L⁻¹ x. Four rows at a time share their loads of x. */
  solve(x: Float64Array): void {
    const l = this.#packed;
    const { size } = this;
    let i = 0;
    for (; i + 4 <= size; i += 4) {
      const row0 = rowStart(i);
      const row1 = rowStart(i + 1);
      const row2 = rowStart(i + 2);
      const row3 = rowStart(i + 3);
      let x0 = x[i];
      let x1 = x[i + 1];
      let x2 = x[i + 2];
      let x3 = x[i + 3];
      for (let j = 0; j < i; j++) {
        const known = x[j];
        x0 -= l[(row0 + j) | 0] * known;
        x1 -= l[(row1 + j) | 0] * known;
        x2 -= l[(row2 + j) | 0] * known;
        x3 -= l[(row3 + j) | 0] * known;
      }
      x[i] = x0 /= l[row0 + i];
      x[i + 1] = x1 = (x1 - l[row1 + i] * x0) / l[row1 + i + 1];
      x[i + 2] = x2 = (x2 - l[row2 + i] * x0 - l[row2 + i + 1] * x1) / l[row2 + i + 2];
      x[i + 3] = (x3 - l[row3 + i] * x0 - l[row3 + i + 1] * x1 - l[row3 + i + 2] * x2) / l[row3 + i + 3];
    }
    for (; i < size; i++) {
      const row = rowStart(i);
      let rest = x[i];
      for (let j = 0; j < i; j++) rest -= l[row + j] * x[j];
      x[i] = rest / l[row + i];
    }
  }

  /** x ← L⁻ᵀ x, likewise. */
  solveTransposed(x: Float64Array): void {
    const l = this.#packed;
    let end = this.size;
    for (; end >= 4; end -= 4) {
      const i = end - 4;
      const row0 = rowStart(i);
      const row1 = rowStart(i + 1);
      const row2 = rowStart(i + 2);
      const row3 = rowStart(i + 3);
      const x3 = x[i + 3] / l[row3 + i + 3];
      const x2 = (x[i + 2] - l[row3 + i + 2] * x3) / l[row2 + i + 2];
      const x1 = (x[i + 1] - l[row3 + i + 1] * x3 - l[row2 + i + 1] * x2) / l[row1 + i + 1];
      const x0 = (x[i] - l[row3 + i] * x3 - l[row2 + i] * x2 - l[row1 + i] * x1) / l[row0 + i];
      x[i] = x0;
      x[i + 1] = x1;
      x[i + 2] = x2;
      x[i + 3] = x3;
      for (let j = 0; j < i; j++) {
        x[j] -=
          l[(row0 + j) | 0] * x0 + l[(row1 + j) | 0] * x1 + (l[(row2 + j) | 0] * x2 + l[(row3 + j) | 0] * x3);
      }
    }
    for (let i = end - 1; i >= 0; i--) {
      const row = rowStart(i);
      x[i] /= l[row + i];
      for (let j = 0; j < i; j++) x[j] -= l[row + j] * x[i];
    }
  }
}

function rowStart(row: number): number {
  return Math.imul(row, row + 1) >> 1;
}
