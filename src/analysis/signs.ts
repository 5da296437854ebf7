import type { Projection } from "./projections.js";
import type { Checkpoint } from "./results.js";
import { rowsOf } from "./tables.js";

/** Sums of products over paired points: `xy` is of one projection's x and its reference's y. */
type Products = Record<"xx" | "xy" | "yx" | "yy", number>;

/**
 * A principal component's sign is arbitrary, and so is the way a t-SNE faces. Turns each projection, in place, to agree
 * with the layer before it, and a checkpoint's first layer to agree with the base's on the traces that they share.
 * Layers must ascend.
 */
export function steadySigns(projections: readonly Projection[], checkpoints: Checkpoint[]): void {
  const keysOf = ({ checkpoint, rows }: Projection): string[] => {
    const table = rowsOf({ checkpoints }, checkpoint);
    return rows.map((row) =>
      JSON.stringify([table[row].trace, table[row].site, table[row].step, table[row].label]),
    );
  };
  const partnersIn = (reference: Projection, projection: Projection): (number | undefined)[] => {
    if (reference.checkpoint === projection.checkpoint) return [...projection.rows.keys()];
    const places = new Map(keysOf(reference).map((key, place) => [key, place]));
    return keysOf(projection).map((key) => places.get(key));
  };

  const settled: Projection[] = [];
  for (const projection of projections) {
    const earlier = settled.filter(
      ({ set, method }) => set === projection.set && method === projection.method,
    );
    const reference =
      earlier.findLast(({ checkpoint }) => checkpoint === projection.checkpoint) ?? earlier.at(0);
    settled.push(projection);
    if (!reference) continue;
    const products = productsOf(projection, reference, partnersIn(reference, projection));
    (projection.method === "pca" ? flip : turn)(projection, products);
  }
}

function productsOf(ours: Projection, theirs: Projection, partners: (number | undefined)[]): Products {
  const product = (a: Float64Array, b: Float64Array): number =>
    partners.reduce<number>(
      (sum, partner, index) => (partner === undefined ? sum : sum + a[index] * b[partner]),
      0,
    );
  return {
    xx: product(ours.x, theirs.x),
    xy: product(ours.x, theirs.y),
    yx: product(ours.y, theirs.x),
    yy: product(ours.y, theirs.y),
  };
}

function flip(projection: Projection, { xx, yy }: Products): void {
  if (xx < 0) projection.x = projection.x.map((score) => -score);
  if (yy < 0) projection.y = projection.y.map((score) => -score);
}

/** Orthogonal Procrustes in the plane: the best rotation, after a mirroring if that fits better. Distances stay. */
function turn(projection: Projection, { xx, xy, yx, yy }: Products): void {
  const mirror = xx * yy < xy * yx ? -1 : 1;
  const angle = Math.atan2(xy - mirror * yx, xx + mirror * yy);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const { x, y } = projection;
  projection.x = x.map((value, index) => cos * value - sin * mirror * y[index]);
  projection.y = x.map((value, index) => sin * value + cos * mirror * y[index]);
}
