import { groupBy } from "../../numerics/sampling.js";
import { curvePanel } from "../charts/curves.js";
import { bandCaveat, range } from "./caveats.js";
import { bySiteAndStep, checkpointSeries } from "./colours.js";
import { byCheckpoint, checkpointPanelSize, type Choice, type Context } from "./context.js";
import { byGroup, groupReading, type Metric, metricAxis, select } from "./metrics.js";

type Words = Pick<Choice, "name" | "label" | "title" | "caption">;

export function distanceFigures(context: Context): Choice[] {
  return [
    ...stepsInEachCheckpoint(context, "distance", {
      name: "figure3-distance",
      label: "As the paper measures it",
      title: "Intra-step distance by layer",
      caption:
        "The mean Euclidean distance of one step's states from their centroid, on a logarithmic axis. " +
        "A layer at which all of a step's states are the same, as the embedding of one marker is, has no point. " +
        "A layer on another scale is drawn as dots, off the line.",
    }),
    ...stepsInEachCheckpoint(context, "relative_distance", {
      name: "controlled-distance",
      label: "Relative to the norm",
      title: "Intra-step distance by layer, relative to the norm",
      caption: "The mean distance of one step's states from their centroid, divided by their mean norm.",
    }),
  ];
}

export function rankFigures(context: Context): Choice[] {
  return [
    ...checkpointsInEachStep(context, ["erank", "id"], {
      name: "figure4-rank",
      label: "As the paper measures it",
      title: "Effective rank and intrinsic dimension by layer",
      caption:
        "Both come from the eigenvalues of one step's covariance. Effective rank is the exponential of their " +
        "entropy; intrinsic dimension is their participation ratio.",
    }),
    ...checkpointsInEachStep(context, ["erank_equal_n", "id_equal_n"], {
      name: "controlled-rank",
      label: "At equal n",
      title: "Effective rank and intrinsic dimension at equal n",
      caption:
        "The paper's two measures, on equally many rows everywhere, so that all curves can be compared.",
    }),
    ...checkpointsInEachStep(context, ["twonn", "twonn_equal_n"], {
      name: "controlled-twonn",
      label: "TwoNN",
      title: "Local dimension by layer",
      caption: "TwoNN estimates dimension from the distances to each state's two nearest neighbours.",
    }),
    ...checkpointsInEachStep(context, ["top_share"], {
      name: "controlled-top-share",
      label: "Top eigenvalue",
      title: "The top eigenvalue's share of the variance",
      caption: "Where this is high, one direction decides the effective rank and the intrinsic dimension.",
    }),
  ];
}

export function pairedFigures(context: Context): Choice[] {
  const base = context.checkpoints[0].name;
  return [
    ...checkpointsInEachStep(context, ["cka"], {
      name: "paired-cka",
      label: "CKA",
      title: `Similarity to ${base} by layer`,
      caption: "Debiased linear CKA between a checkpoint's states and the base's, on the same tokens.",
    }),
    ...checkpointsInEachStep(context, ["relative_shift", "mean_shift"], {
      name: "paired-shift",
      label: "Mean shift",
      title: `How far states moved from ${base}`,
      caption: "The mean Euclidean distance between a token's state in a checkpoint and in the base.",
    }),
  ];
}

/** A panel for each checkpoint, and in it a curve for each site and step. */
function stepsInEachCheckpoint(context: Context, metric: Metric, words: Words): Choice[] {
  const { rows, caveats, table } = select(context, [metric]);
  if (rows.length === 0) return [];
  const { classOf, title, domain, colours, shapes } = bySiteAndStep(rows);
  const groups = groupBy(rows, classOf);
  const names = new Map(
    domain.map((name) => [name, `${name} (n = ${range((groups.get(name) ?? []).map(({ n }) => n))})`]),
  );
  const series = [...names.values()].map((name, index) => ({
    name,
    colour: colours[index],
    ...(shapes[index] !== "circle" && { dash: [4, 2.5] }),
  }));
  const style = { layers: context.layers, legend: title, series, axis: metricAxis(rows) };
  const panels = byCheckpoint(context, rows).map(([text, own]) =>
    curvePanel(
      { text },
      own.map((row) => groupReading(context, row, names.get(classOf(row)) ?? "")),
      style,
    ),
  );
  return [
    {
      ...words,
      caveats: [...caveats, ...bandCaveat(rows)],
      groups: [panels],
      size: checkpointPanelSize(context),
      legend: [...names.values()],
      table,
    },
  ];
}

/** A panel for each metric, site and step, and in it a curve for each checkpoint. */
function checkpointsInEachStep(context: Context, metrics: Metric[], words: Words): Choice[] {
  const { rows, caveats, table } = select(context, metrics);
  if (rows.length === 0) return [];
  const series = checkpointSeries(context.checkpoints).filter(({ name }) =>
    rows.some(({ checkpoint }) => checkpoint === name),
  );
  const groups = metrics.flatMap((metric) => {
    const measured = rows.filter((row) => row.metric === metric);
    if (measured.length === 0) return [];
    const style = { layers: context.layers, legend: "Checkpoint", series, axis: metricAxis(measured) };
    return byGroup(measured).map((steps) =>
      steps.map(({ own, ...heading }) =>
        curvePanel(
          heading,
          own.map((row) => groupReading(context, row, row.checkpoint)),
          style,
        ),
      ),
    );
  });
  const banded = series.filter(({ bare }) => !bare).map(({ name }) => name);
  return [
    {
      ...words,
      caveats: [
        ...caveats,
        ...bandCaveat(rows, banded.length < series.length ? `, drawn for ${banded.join(" and ")}` : ""),
      ],
      groups,
      size: { width: 200, height: 140, columns: 6 },
      legend: series.map(({ name }) => name),
      table,
    },
  ];
}
