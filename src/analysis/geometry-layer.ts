import { debiasedCka } from "../numerics/cka.js";
import { withoutFirstComponent } from "../numerics/deflation.js";
import type { Estimate } from "../numerics/estimate.js";
import { distances, type Geometry, gramGeometry } from "../numerics/geometry.js";
import { diagonal, type Gram, subGram } from "../numerics/gram.js";
import { FEWEST_UNITS, halfSplits, jackknife, leaveOuts } from "../numerics/resampling.js";
import { twoNN, withoutNearDuplicates } from "../numerics/twonn.js";
import type { PairedSample, Request } from "./geometry-plan.js";
import type { Sample } from "./problems.js";
import type { PairedMetric } from "./results.js";
import type { States } from "./states.js";

export interface Measurement {
  value: number | null;
  /** The rows that it used. */
  n: number;
  /** Of the value's logarithm, except for CKA, which can be negative. */
  estimate: Estimate | null;
}

export type Statistic = keyof Geometry | "twonn";

/** What a request's quantity gives. */
export type Measurements = Partial<Record<Statistic, Measurement>>;

export async function answer(request: Request, states: States, intervals: boolean): Promise<Measurements> {
  switch (request.quantity) {
    case "spread":
      return spread(request, states, intervals);
    case "twonn":
      return { twonn: dimension(await states.gram(request.rows), request) };
    case "residual": {
      // The component is not found again in each resample: it maximises a variance, so its error is of second order.
      const rest = withoutFirstComponent(await states.gram(request.rows));
      const relativeDistance = jackknifed(request, logarithm, (rows) => {
        const part = subGram(rest, rows);
        return distances(diagonal(part), part.squaredNorms).relativeDistance;
      });
      return { relativeDistance, twonn: dimension(rest, request) };
    }
  }
}

async function spread({ rows, problems }: Sample, states: States, intervals: boolean): Promise<Measurements> {
  const products = rows.length <= states.width ? await states.gram(rows) : undefined;
  const whole = await (products ? gramGeometry(products) : states.geometry(rows));
  const replicates: (Geometry & { n: number })[] = [];
  for (const kept of intervals && whole.distance > 0 ? leaveOuts(problems) : []) {
    const part = products
      ? await gramGeometry(subGram(products, kept))
      : await states.geometry(kept.map((place) => rows[place]));
    replicates.push({ ...part, n: kept.length });
  }
  return Object.fromEntries(
    (Object.keys(whole) as (keyof Geometry)[]).map((name): [Statistic, Measurement] => {
      const parts = replicates.map((part) => ({ value: logarithm(part[name]), n: part.n }));
      const estimate = jackknife(logarithm(whole[name]), rows.length, parts);
      return [name, { value: whole[name], n: rows.length, estimate }];
    }),
  );
}

function dimension(products: Gram, { problems }: Sample): Measurement {
  const kept = withoutNearDuplicates(products);
  const value = twoNN(products, kept);
  const ofHalf = (half: Int32Array): number =>
    logarithm(
      twoNN(
        products,
        half.map((place) => kept[place]),
      ),
    );
  const estimate =
    value === null || kept.length < FEWEST_UNITS
      ? null
      : halfSplits(
          Math.log(value),
          kept.map((row) => problems[row]),
          ofHalf,
        );
  return { value, n: kept.length, estimate };
}

export type PairedMeasurements = Partial<Record<PairedMetric, Measurement>>;

export async function compare(
  sample: PairedSample,
  tuned: States,
  base: States,
): Promise<PairedMeasurements> {
  const [before, after] = [await base.gram(sample.baseRows), await tuned.gram(sample.rows)];
  const cka = jackknifed(
    sample,
    (value) => value ?? NaN,
    (rows) => debiasedCka(before, after, rows),
  );
  if (base.width !== tuned.width) return { cka };

  const [from, to] = [base.select(sample.baseRows).data, tuned.select(sample.rows).data];
  const shifts = Float64Array.from(sample.rows, (_, row) => {
    let squared = 0;
    for (let at = row * base.width; at < (row + 1) * base.width; at++) squared += (to[at] - from[at]) ** 2;
    return Math.sqrt(squared);
  });
  const norms = before.squaredNorms.map(Math.sqrt);
  const mean = (values: Float64Array, rows: number[]): number =>
    rows.reduce((total, row) => total + values[row], 0) / rows.length;
  return {
    cka,
    mean_shift: jackknifed(sample, logarithm, (rows) => mean(shifts, rows)),
    relative_shift: jackknifed(sample, logarithm, (rows) =>
      mean(norms, rows) > 0 ? mean(shifts, rows) / mean(norms, rows) : null,
    ),
  };
}

/** `statistic` takes places in the sample. Its error is found on the scale of `scale`. */
function jackknifed(
  { problems }: Sample,
  scale: (value: number | null) => number,
  statistic: (places: number[]) => number | null,
): Measurement {
  const value = statistic([...problems.keys()]);
  const parts = leaveOuts(problems).map((kept) => ({ value: scale(statistic(kept)), n: kept.length }));
  return { value, n: problems.length, estimate: jackknife(scale(value), problems.length, parts) };
}

/** Not finite where there is no value or it is 0, which then has no interval. */
function logarithm(value: number | null): number {
  return Math.log(value ?? NaN);
}
