import type { Projection } from "./projections.js";
import type { Checkpoint } from "./results.js";
import { rowsOf } from "./tables.js";

/**
 * A principal component's sign is arbitrary. Turns each one, in place, to agree with the layer before it, and a
 * checkpoint's first layer to agree with the base's on the traces that they share. Layers must ascend.
 */
export function steadySigns(projections: readonly Projection[], checkpoints: Checkpoint[]): void {
  const keysOf = ({ checkpoint, rows }: Projection): string[] => {
    const table = rowsOf({ checkpoints }, checkpoint);
    return rows.map((row) =>
      JSON.stringify([table[row].trace, table[row].site, table[row].step, table[row].label]),
    );
  };
  const settled: Projection[] = [];
  for (const projection of projections.filter(({ method }) => method === "pca")) {
    const earlier = settled.filter(({ set }) => set === projection.set);
    const previous = earlier.findLast(({ checkpoint }) => checkpoint === projection.checkpoint);
    const reference = previous ?? earlier.at(0);
    settled.push(projection);
    if (!reference) continue;

    const places = new Map(keysOf(reference).map((key, place) => [key, place]));
    const partners = previous
      ? [...projection.rows.keys()]
      : keysOf(projection).map((key) => places.get(key));
    for (const axis of ["x", "y"] as const) {
      const agreement = partners.reduce<number>(
        (sum, partner, index) =>
          partner === undefined ? sum : sum + projection[axis][index] * reference[axis][partner],
        0,
      );
      if (agreement < 0) projection[axis] = projection[axis].map((score) => -score);
    }
  }
}
