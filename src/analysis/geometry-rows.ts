import { interval } from "../numerics/estimate.js";
import type { Findings } from "./findings.js";
import type { Measurement, Statistic } from "./geometry-layer.js";
import type { GroupPlan, Request } from "./geometry-plan.js";
import type {
  Bounds,
  ControlMetric,
  GeometryMetric,
  GeometryRow,
  PairedMetric,
  PairedRow,
  PaperMetric,
} from "./results.js";

/** Where a metric is read from. */
type Source = [(group: GroupPlan) => Request | undefined, Statistic];

export const PAPER_METRICS: Record<PaperMetric, Source> = {
  distance: [({ spread }) => spread, "distance"],
  erank: [({ spread }) => spread, "erank"],
  id: [({ spread }) => spread, "id"],
};

export const CONTROL_METRICS: Record<ControlMetric, Source> = {
  relative_distance: [({ spread }) => spread, "relativeDistance"],
  top_share: [({ spread }) => spread, "topShare"],
  twonn: [({ twonn }) => twonn, "twonn"],
  erank_equal_n: [({ equal }) => equal?.spread, "erank"],
  id_equal_n: [({ equal }) => equal?.spread, "id"],
  twonn_equal_n: [({ equal }) => equal?.twonn, "twonn"],
};

export function geometryRows(
  { checkpoint: { name: checkpoint }, geometry, results }: Findings,
  metrics: Partial<Record<GeometryMetric, Source>>,
): GeometryRow[] {
  const sources = Object.entries(metrics) as [GeometryMetric, Source][];
  return [...results].flatMap(([layer, { measurements }]) =>
    geometry.groups.flatMap((group) =>
      sources.flatMap(([metric, [requestOf, statistic]]): GeometryRow[] => {
        const request = requestOf(group);
        const measurement = request && measurements[request.index][statistic];
        if (!measurement) return [];
        const { site, step, rows } = group;
        const value = rows.length < 2 ? null : measurement.value;
        // TwoNN has one row a problem, and may have dropped some.
        const problems = Math.min(new Set(request.problems).size, measurement.n);
        const same = measurements[group.spread.index].distance?.value === 0;
        const reason = rows.length < 2 ? "only one row" : same ? "all rows are the same" : lackOf(statistic);
        const bounds = logBounds(measurement, statistic === "topShare" ? 1 : Infinity);
        const note = value === null ? reason : null;
        return [
          { checkpoint, layer, site, step, n: measurement.n, metric, value, ...bounds, problems, note },
        ];
      }),
    ),
  );
}

function lackOf(statistic: Statistic): string {
  return statistic === "twonn" ? "too few distinct or unevenly spaced rows" : "these rows are all the same";
}

export function pairedRows({ checkpoint, geometry, results }: Findings, base: string): PairedRow[] {
  return [...results].flatMap(([layer, { comparisons }]) =>
    comparisons.flatMap((measurements, index) =>
      (Object.entries(measurements) as [PairedMetric, Measurement][]).map(([metric, measurement]) => {
        const { site, step } = geometry.paired[index];
        const { value, n, estimate } = measurement;
        const bounds = metric === "cka" ? boundsOf(estimate, -1, 1) : logBounds(measurement, Infinity);
        const note = value !== null ? null : n < 4 ? "fewer than four rows" : "the rows hardly differ";
        const place = { base, checkpoint: checkpoint.name, layer, site, step };
        return { ...place, n, metric, value, ...bounds, problems: n, note };
      }),
    ),
  );
}

/** The interval, cut to the values that are possible. */
export function boundsOf(estimate: Measurement["estimate"], least: number, most: number): Bounds {
  if (!estimate) return { low: null, high: null };
  const { low, high } = interval(estimate);
  return { low: Math.max(low, least), high: Math.min(high, most) };
}

function logBounds({ value, estimate }: Measurement, most: number): Bounds {
  if (value === null || !estimate) return { low: null, high: null };
  // As factors of the value, so that rounding cannot leave it outside.
  const factor = Math.exp(interval(estimate).high - estimate.value);
  return { low: value / factor, high: Math.min(value * factor, most) };
}
