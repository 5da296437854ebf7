import { type Geometry, geometry } from "../numerics/geometry.js";
import { type Gram, gram, subGram } from "../numerics/gram.js";
import { type Matrix, selectRows } from "../numerics/matrix.js";

interface Parent {
  rows: readonly number[];
  places: Map<number, number>;
  gram?: Gram;
}

/** One layer of a store. Rows within one of `sets` take their Gram matrix from the largest such set's, formed once. */
export class States {
  readonly #matrix: Matrix;
  readonly #parents: Parent[];

  constructor(matrix: Matrix, sets: readonly (readonly number[])[]) {
    this.#matrix = matrix;
    this.#parents = sets
      .toSorted((a, b) => b.length - a.length)
      .map((rows) => ({ rows, places: new Map(rows.map((row, place) => [row, place])) }));
  }

  get width(): number {
    return this.#matrix.columns;
  }

  select(rows: readonly number[]): Matrix {
    return selectRows(this.#matrix, rows);
  }

  /** Without a Gram matrix, for more rows than columns. */
  geometry(rows: readonly number[]): Promise<Geometry> {
    return geometry(this.#matrix, rows);
  }

  async gram(rows: readonly number[]): Promise<Gram> {
    const parent = this.#parents.find(({ places }) => rows.every((row) => places.has(row)));
    if (!parent) return gram(this.#matrix, rows);
    parent.gram ??= await gram(this.#matrix, parent.rows);
    const places = rows.map((row) => parent.places.get(row) ?? -1);
    const whole = rows.length === parent.rows.length && places.every((place, index) => place === index);
    return whole ? parent.gram : subGram(parent.gram, places);
  }
}
