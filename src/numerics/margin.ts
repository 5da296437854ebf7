import { Cholesky } from "./cholesky.js";
import type { Gram } from "./gram.js";
import { dot } from "./vector.js";

/** A two-class soft-margin problem over some rows of a Gram matrix. */
export interface MarginProblem {
  gram: Gram;
  rows: Int32Array;
  /** yᵢ Cᵢ: the class as a sign, times the cost of violating the margin. */
  signedCosts: Float64Array;
}

/** The decision function is f(x) = Σ coefficients[i] · (x · row i) + bias. */
export interface Margin {
  coefficients: Float64Array;
  bias: number;
  converged: boolean;
}

/** The largest gap in the optimality conditions, in units of the margin. As in LIBSVM. */
const TOLERANCE = 1e-3;

/** Variables that compete to enter the basis between two updates of the whole gradient. */
const SHORTLIST = 24;

export function maximiseMargin(problem: MarginProblem, maxSteps: number): Margin {
  return new ActiveSet(problem).solve(maxSteps);
}

/**
 * Minimises the dual, ½ βᵀKβ − yᵀβ with Σβ = 0 and each βᵢ between 0 and yᵢCᵢ, by an active-set method.
 *
 * The gradient has one value, the level, on a set of variables called the basis. A step moves one other
 * variable downhill, and the basis with it so that this stays true, until the variable reaches the level and
 * joins, or something meets a bound. Steps use exact curvature, so unlike SMO's their number does not grow
 * with the condition of K: a huge dimension costs nothing.
 */
class ActiveSet {
  readonly #gram: Gram;
  readonly #rows: Int32Array;
  readonly #lower: Float64Array;
  readonly #upper: Float64Array;
  readonly #beta: Float64Array;
  /** Kβ − y, at β = `#settled`. */
  readonly #gradient: Float64Array;
  readonly #settled: Float64Array;

  readonly #basis: number[] = [];
  readonly #inBasis: Uint8Array;
  #level = 0;
  /** Of H = K + ρ11ᵀ on the basis. ρ changes nothing where Σβ = 0, and makes H positive definite. */
  readonly #factor = new Cholesky();
  readonly #rho: number;
  /** L⁻¹ 1 */
  readonly #ones: Float64Array;
  /** L⁻¹ times the moving variable's column of H. */
  readonly #column: Float64Array;
  /** How the basis moves as the moving variable rises by 1. */
  readonly #direction: Float64Array;
  #steps = 0;

  constructor({ gram, rows, signedCosts }: MarginProblem) {
    const size = rows.length;
    this.#gram = gram;
    this.#rows = rows;
    this.#lower = signedCosts.map((cost) => Math.min(cost, 0));
    this.#upper = signedCosts.map((cost) => Math.max(cost, 0));
    this.#beta = cancelConflicts({ gram, rows, signedCosts });
    this.#settled = this.#beta.slice();
    this.#gradient = signedCosts.map((cost) => -Math.sign(cost));
    this.#inBasis = new Uint8Array(size);
    this.#rho = rows.reduce((total, row) => total + gram.data[row * gram.n + row], 0) / size || 1;
    this.#ones = new Float64Array(size);
    this.#column = new Float64Array(size);
    this.#direction = new Float64Array(size);
  }

  solve(maxSteps: number): Margin {
    for (;;) {
      const { lowest, highest, steepest } = this.#extremes();
      const converged = highest - lowest < TOLERANCE;
      if (converged || this.#steps >= maxSteps) {
        return { coefficients: this.#beta, bias: -(lowest + highest) / 2, converged };
      }
      const shortlist = this.#shortlist();
      // Only rounding can leave a gap with nothing to move, by letting the basis drift from its level.
      if (this.#basis.length === 0 || shortlist.length === 0)
        this.#restart(steepest, this.#gradient[steepest]);
      else this.#improve(shortlist);
      this.#settle();
    }
  }

  /**
   * The lowest gradient of a variable that can rise, which is `steepest`, and the highest of one that can
   * fall.
   */
  #extremes(): { lowest: number; highest: number; steepest: number } {
    const beta = this.#beta;
    const gradient = this.#gradient;
    let lowest = Infinity;
    let highest = -Infinity;
    let steepest = 0;
    for (let i = 0; i < beta.length; i++) {
      if (beta[i] > this.#lower[i] && gradient[i] > highest) highest = gradient[i];
      if (beta[i] < this.#upper[i] && gradient[i] < lowest) {
        lowest = gradient[i];
        steepest = i;
      }
    }
    return { lowest, highest, steepest };
  }

  /** How steeply the objective falls if a variable with this gradient moves; 0 if it cannot. */
  #violation(i: number, gradient: number): number {
    const slope = gradient - this.#level;
    const free = slope < 0 ? this.#beta[i] < this.#upper[i] : this.#beta[i] > this.#lower[i];
    return free && this.#inBasis[i] === 0 ? Math.abs(slope) : 0;
  }

  /** The worst violators, worst first. */
  #shortlist(): number[] {
    const variables: number[] = [];
    const violations: number[] = [];
    let threshold = TOLERANCE / 4;
    for (let i = 0; i < this.#rows.length; i++) {
      const violation = this.#violation(i, this.#gradient[i]);
      if (violation <= threshold) continue;
      let place = Math.min(variables.length, SHORTLIST - 1);
      for (; place > 0 && violations[place - 1] < violation; place--) {
        variables[place] = variables[place - 1];
        violations[place] = violations[place - 1];
      }
      variables[place] = i;
      violations[place] = violation;
      if (variables.length === SHORTLIST) threshold = violations[SHORTLIST - 1];
    }
    return variables;
  }

  /** Moves the shortlist's worst violator, again and again, until the list has gone stale. */
  #improve(shortlist: number[]): void {
    const rows = Int32Array.from(shortlist, (i) => this.#rows[i]);
    const gradients = Float64Array.from(shortlist, (i) => this.#gradient[i]);
    const seen = this.#beta.slice();
    const stale = Math.max(TOLERANCE / 4, this.#violation(shortlist[0], gradients[0]) / 4);
    for (let move = 0; move < SHORTLIST; move++) {
      let worst = -1;
      let worstViolation = stale;
      for (let place = 0; place < shortlist.length; place++) {
        const violation = this.#violation(shortlist[place], gradients[place]);
        if (violation > worstViolation) {
          worst = place;
          worstViolation = violation;
        }
      }
      if (worst < 0) return;
      const moved = [...this.#basis, shortlist[worst]];
      this.#move(shortlist[worst], gradients[worst]);
      this.#addChanges(moved, seen, rows, gradients);
    }
  }

  /** Moves variable `j` downhill until it joins the basis or meets its bound, dropping what blocks it. */
  #move(j: number, gradient: number): void {
    const { n, data } = this.#gram;
    const basis = this.#basis;
    const beta = this.#beta;
    const ones = this.#ones;
    const column = this.#column;
    const direction = this.#direction;
    const row = this.#rows[j];
    const sign = gradient < this.#level ? 1 : -1;
    const bound = sign > 0 ? this.#upper[j] : this.#lower[j];
    let slope = Math.abs(gradient - this.#level);
    for (let k = 0; k < basis.length; k++) column[k] = data[row * n + this.#rows[basis[k]]] + this.#rho;
    this.#factor.solve(column);

    while (basis.length > 0) {
      this.#steps++;
      // H d + Hⱼ = μ1 keeps the basis level, and μ is such that Σd = −1 keeps Σβ = 0.
      const size = basis.length;
      const onesSquared = dot(ones, ones, size);
      const overlap = dot(ones, column, size);
      const mu = (overlap - 1) / onesSquared;
      for (let k = 0; k < size; k++) direction[k] = mu * ones[k] - column[k];
      this.#factor.solveTransposed(direction);
      const pivotSquared = data[row * n + row] + this.#rho - dot(column, column, size);
      const curvature = Math.max(pivotSquared + mu * mu * onesSquared, 0);

      const room = Math.abs(bound - beta[j]);
      let length = slope < curvature * room ? slope / curvature : room;
      let blocker = -1;
      for (let k = 0; k < size; k++) {
        const rate = sign * direction[k];
        const end = beta[basis[k]] + length * rate;
        if (end > this.#upper[basis[k]] || end < this.#lower[basis[k]]) {
          length = Math.max((this.#boundAhead(basis[k], rate) - beta[basis[k]]) / rate, 0);
          blocker = k;
        }
      }

      for (let k = 0; k < size; k++) beta[basis[k]] += length * sign * direction[k];
      beta[j] = length === room ? bound : beta[j] + length * sign;
      this.#level += length * sign * mu;
      slope = Math.max(slope - length * curvature, 0);
      if (blocker < 0) {
        if (length < room && pivotSquared > 0) this.#join(j, Math.sqrt(pivotSquared), overlap);
        return;
      }
      const [leaving] = basis.splice(blocker, 1);
      beta[leaving] = this.#boundAhead(leaving, sign * direction[blocker]);
      this.#inBasis[leaving] = 0;
      this.#factor.remove(blocker, [ones, column]);
    }
    this.#restart(j, this.#level - sign * slope);
  }

  #boundAhead(i: number, rate: number): number {
    return rate > 0 ? this.#upper[i] : this.#lower[i];
  }

  /** `overlap` is `#ones` · `#column`. */
  #join(j: number, pivot: number, overlap: number): void {
    this.#ones[this.#basis.length] = (1 - overlap) / pivot;
    this.#factor.append(this.#column, pivot);
    this.#basis.push(j);
    this.#inBasis[j] = 1;
  }

  /** Makes `j` the whole basis. */
  #restart(j: number, gradient: number): void {
    const { n, data } = this.#gram;
    this.#steps++;
    this.#basis.length = 0;
    this.#inBasis.fill(0);
    this.#factor.size = 0;
    this.#level = gradient;
    this.#join(j, Math.sqrt(Math.max(data[this.#rows[j] * (n + 1)], 0) + this.#rho), 0);
  }

  /** Brings the whole gradient up to date. */
  #settle(): void {
    const moved: number[] = [];
    for (let i = 0; i < this.#beta.length; i++) {
      if (this.#beta[i] !== this.#settled[i]) moved.push(i);
    }
    this.#addChanges(moved, this.#settled, this.#rows, this.#gradient);
    this.#level = this.#gradient[this.#basis[0]];
  }

  /**
   * Updates the gradients of `targets` for the change in the `moved` variables since `seen`, and then `seen`.
   */
  #addChanges(moved: number[], seen: Float64Array, targets: Int32Array, gradients: Float64Array): void {
    const changes = moved.map((i) => this.#beta[i] - seen[i]);
    for (const i of moved) seen[i] = this.#beta[i];
    addKernelRows(
      this.#gram,
      moved.map((i) => this.#rows[i]),
      changes,
      targets,
      gradients,
    );
  }
}

/**
 * A starting β. Identical rows of opposite classes cancel in the weight vector, and raising both lowers the
 * objective, so they start as high as the smaller cost allows.
 */
function cancelConflicts({ gram, rows, signedCosts }: MarginProblem): Float64Array {
  const beta = new Float64Array(rows.length);
  const unmatched = new Map<number, number>();
  rows.forEach((row, i) => {
    const twin = unmatched.get(gram.originals[row]);
    if (twin !== undefined && signedCosts[i] * signedCosts[twin] < 0) {
      beta[i] = Math.sign(signedCosts[i]) * Math.min(Math.abs(signedCosts[i]), Math.abs(signedCosts[twin]));
      beta[twin] = -beta[i];
      unmatched.delete(gram.originals[row]);
    } else {
      unmatched.set(gram.originals[row], i);
    }
  });
  return beta;
}

/** totals[t] += Σₛ weights[s] · K(sources[s], targets[t]). Four sources at a time share their loads. */
export function addKernelRows(
  { n, data }: Gram,
  sources: number[],
  weights: number[],
  targets: Int32Array,
  totals: Float64Array,
): void {
  let s = 0;
  for (; s + 4 <= sources.length; s += 4) {
    const row0 = sources[s] * n;
    const row1 = sources[s + 1] * n;
    const row2 = sources[s + 2] * n;
    const row3 = sources[s + 3] * n;
    const weight0 = weights[s];
    const weight1 = weights[s + 1];
    const weight2 = weights[s + 2];
    const weight3 = weights[s + 3];
    for (let t = 0; t < targets.length; t++) {
      const target = targets[t];
      const first = weight0 * data[(row0 + target) | 0] + weight1 * data[(row1 + target) | 0];
      const second = weight2 * data[(row2 + target) | 0] + weight3 * data[(row3 + target) | 0];
      totals[t] += first + second;
    }
  }
  for (; s < sources.length; s++) {
    const row = sources[s] * n;
    for (let t = 0; t < targets.length; t++) totals[t] += weights[s] * data[row + targets[t]];
  }
}
