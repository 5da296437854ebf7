import { expect, test } from "vitest";
import { analyzeOptionsSchema } from "../../src/analysis/options.js";
import { planProjections, type Projection } from "../../src/analysis/projections.js";
import type { Checkpoint } from "../../src/analysis/results.js";
import { steadySigns } from "../../src/analysis/signs.js";
import { groupBy } from "../../src/numerics/sampling.js";

const layers = [...Array(33).keys()];

function checkpointOf(traces: number) {
  const rows = Array.from({ length: traces }, (_, trace) =>
    ["step", "step_code", "step", "code_token"].map((site) => ({
      trace: String(trace),
      group: String(trace),
      site,
    })),
  );
  return { name: "a", layers, rows: rows.flat() } as Checkpoint;
}

const settings = (options: object) => analyzeOptionsSchema.parse({ stores: ["a"], out: "b", ...options });

test("markers are sampled as whole traces, the same ones in a checkpoint that has them in another order", () => {
  const checkpoint = checkpointOf(50);
  const [ours, theirs] = [checkpoint, { ...checkpoint, rows: checkpoint.rows.toReversed() }].map((each) => {
    const [{ rows }] = planProjections(each, settings({ maxRows: 31 }))(1);
    return groupBy(rows, (row) => each.rows[row].trace);
  });
  expect([...ours.values()].map(({ length }) => length)).toEqual(Array(10).fill(3));
  expect([...theirs.keys()].sort()).toEqual([...ours.keys()].sort());
});

test("every layer gets PCA; code tokens and large sets get t-SNE at ten layers and the figures' own", () => {
  const embedded = (traces: number, set: string, options = {}) => {
    const setsAt = planProjections(checkpointOf(traces), settings(options));
    return layers.filter((layer) => setsAt(layer).find((each) => each.set === set)!.embed);
  };
  const ten = [1, 4, 8, 11, 15, 18, 22, 25, 29, 32];
  expect(embedded(50, "markers")).toEqual(layers);
  expect(embedded(1000, "markers")).toEqual(ten);
  expect(embedded(50, "code_tokens", { figureLayers: 0 })).toEqual([0, ...ten]);
});

test.each([1, -1])(
  "a t-SNE that is turned, and mirrored by %i, is brought back to the layer before it",
  (mirror) => {
    const [x, y] = [Float64Array.of(3, -1, -2, 0), Float64Array.of(1, 2, -4, 1)];
    const [cos, sin] = [Math.cos(2), Math.sin(2)];
    const shared = {
      checkpoint: "a",
      set: "markers",
      method: "tsne",
      rows: [0, 1, 2, 3],
      eligible: 4,
    } as const;
    const turned = {
      x: x.map((value, at) => mirror * (cos * value - sin * y[at])),
      y: x.map((value, at) => sin * value + cos * y[at]),
    };
    const projections = [
      { ...shared, layer: 1, x, y },
      { ...shared, layer: 2, ...turned },
    ] as unknown as Projection[];
    steadySigns(projections, [checkpointOf(1)]);
    expect([...projections[1].x, ...projections[1].y]).toEqual(
      [...x, ...y].map((value) => expect.closeTo(value, 12)),
    );
  },
);
