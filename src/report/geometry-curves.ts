import type { Analysis, GeometryRow } from "../analysis/results.js";
import { groupBy } from "../numerics/sampling.js";
import { bySiteAndStep, MOST_STEPS } from "./colours.js";
import {
  composeFigure,
  type Encoding,
  type Figure,
  layerAxis,
  PALETTE,
  type Panel,
  range,
  wrap,
} from "./figure.js";

/** The groups that are worth a curve, and what a reader must know of that choice. */
function drawable({ geometry }: Analysis, minProblems: number): { rows: GeometryRow[]; caveats: string[] } {
  const measured = geometry.filter(
    ({ value, step }) => value !== null && step !== 0 && (step ?? 1) <= MOST_STEPS,
  );
  const large = measured.filter(({ problems }) => problems >= minProblems);
  // A checkpoint with no large group keeps its small ones, so that it does not vanish from a comparison.
  const covered = new Set(large.map(({ checkpoint }) => checkpoint));
  const rows = measured.filter(
    ({ checkpoint, problems }) => problems >= minProblems || !covered.has(checkpoint),
  );
  const caveats = [];
  if (rows.length > large.length) caveats.push(`Some curves rest on fewer than ${minProblems} problems.`);
  if (rows.length < geometry.filter(({ value }) => value !== null).length) {
    caveats.push(
      `Steps with fewer than ${minProblems} problems, or outside 1–${MOST_STEPS}, are only in geometry.csv.`,
    );
  }
  return { rows, caveats };
}

function isNormed({ checkpoints }: Analysis, { checkpoint, layer }: GeometryRow): boolean {
  const extraction = checkpoints.find(({ name }) => name === checkpoint)?.manifest.extraction;
  return extraction?.final_norm === true && layer === extraction.blocks;
}

function siteDashes(rows: readonly GeometryRow[]): NonNullable<Encoding["strokeDash"]> {
  const domain = [...new Set(rows.map(({ site }) => site ?? "all rows"))].sort();
  const dashes = domain.map((site, index) =>
    site === "step_code"
      ? [4, 2.5]
      : [
          [1, 0],
          [1.5, 2],
          [7, 2],
        ][index % 3],
  );
  return {
    field: "site",
    type: "nominal",
    title: "Site",
    scale: { domain, range: dashes },
    legend: { symbolType: "stroke", symbolSize: 400, symbolStrokeColor: "#222222" },
  };
}

/** Lines through the rows, which leave out the `normed` ones. Those get dots, as all do where there are few layers. */
function curves(
  { checkpoints }: Analysis,
  rows: readonly GeometryRow[],
): Extract<Panel, { layer: unknown }>["layer"] {
  const few = checkpoints.some(({ layers }) => layers.length < 6);
  const normed = { field: "normed", equal: true };
  return [
    {
      transform: [{ filter: { not: normed } }],
      mark: { type: "line", strokeWidth: 1.6 },
      encoding: { strokeDash: siteDashes(rows) },
    },
    { transform: few ? [] : [{ filter: normed }], mark: { type: "circle", size: 18, opacity: 1 } },
  ];
}

export function distanceFigure(analysis: Analysis, minProblems: number): Figure[] {
  const { rows, caveats } = drawable(analysis, minProblems);
  // Identical rows have a distance of 0, which a logarithmic axis cannot show.
  const distances = rows.filter(({ metric, value }) => metric === "distance" && value !== 0);
  if (distances.length === 0) return [];
  const { classOf, title, domain, colours } = bySiteAndStep(distances);
  const values = distances.map(({ value }) => value ?? NaN);
  const sizes = groupBy(distances, classOf);
  const legendOf = (name: string): string =>
    `${name} (n = ${range((sizes.get(name) ?? []).map(({ n }) => n))})`;

  const panels = [...groupBy(distances, ({ checkpoint }) => checkpoint)].map(([checkpoint, own]): Panel => ({
    title: checkpoint,
    width: 320,
    height: 240,
    data: {
      values: own.map((row) => ({
        layer: row.layer,
        distance: row.value,
        site: row.site ?? "all rows",
        group: legendOf(classOf(row)),
        normed: isNormed(analysis, row),
      })),
    },
    layer: curves(analysis, distances),
    encoding: {
      x: layerAxis(analysis),
      y: {
        field: "distance",
        type: "quantitative",
        title: "Mean distance from the centroid",
        scale: { type: "log", domain: [Math.min(...values), Math.max(...values)], nice: false, padding: 8 },
        axis: { values: logTicks(Math.min(...values), Math.max(...values)), format: ",~r" },
      },
      color: {
        field: "group",
        type: "nominal",
        title,
        scale: { domain: domain.map(legendOf), range: colours },
      },
    },
  }));
  return [
    composeFigure(analysis, {
      name: "figure3-distance",
      title: "Intra-step distance by layer",
      caption:
        "The mean Euclidean distance of one step's states from their centroid, on a logarithmic axis. " +
        "A layer at which all of a step's states are the same, as the embedding of one marker is, has no point.",
      caveats: [
        "Residual norms grow with depth whatever the text, and distances grow with them.",
        ...(distances.some((row) => isNormed(analysis, row))
          ? ["The last layer (dots) has the final norm applied, which changes its scale."]
          : []),
        ...caveats,
      ],
      rows: wrap(panels, 3),
    }),
  ];
}

/** 1, 2 and 5 in each decade, or undefined where the range is too narrow for that to make an axis. */
function logTicks(low: number, high: number): number[] | undefined {
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
    for (const digit of high / low > 1e4 ? [1] : [1, 2, 5]) ticks.push(Number(`${digit}e${power}`));
  }
  const inside = ticks.filter((tick) => tick >= low && tick <= high);
  return inside.length >= 2 ? inside : undefined;
}

export function rankFigure(analysis: Analysis, minProblems: number): Figure[] {
  const { rows, caveats } = drawable(analysis, minProblems);
  const ranks = rows.filter(({ metric }) => metric !== "distance");
  if (ranks.length === 0) return [];
  const names = analysis.checkpoints.map(({ name }) => name);
  const steps = [...groupBy(ranks, ({ step }) => step)].sort(([a], [b]) => (a ?? 0) - (b ?? 0));

  const panelRow = (metric: GeometryRow["metric"], title: string): Panel[] => {
    const top = Math.max(...ranks.filter((row) => row.metric === metric).map(({ value }) => value ?? 0));
    return steps.map(([step, own], column) => ({
      ...(metric === "erank" && {
        title: { text: step === null ? "All rows" : `Step ${step}`, subtitle: sizesOf(own) },
      }),
      width: steps.length > 2 ? 190 : 300,
      height: 170,
      data: {
        values: own
          .filter((row) => row.metric === metric)
          .map(({ checkpoint, layer, site, value }) => ({
            checkpoint,
            layer,
            site: site ?? "all rows",
            value,
          })),
      },
      layer: curves(analysis, ranks),
      encoding: {
        x: layerAxis(analysis),
        y: {
          field: "value",
          type: "quantitative",
          title: column === 0 ? title : null,
          scale: { domain: [0, 1.05 * top], nice: false },
          axis: { tickCount: 5 },
        },
        color: {
          field: "checkpoint",
          type: "nominal",
          title: "Checkpoint",
          scale: {
            domain: names,
            ...(names.length > PALETTE.length ? { scheme: "viridis" } : { range: PALETTE }),
          },
        },
      },
    }));
  };
  return [
    composeFigure(analysis, {
      name: "figure4-rank",
      title: "Effective rank and intrinsic dimension by layer",
      caption:
        "Both come from the eigenvalues of one step's covariance. Effective rank is the exponential of their " +
        "entropy; intrinsic dimension is their participation ratio.",
      caveats: [
        "Both measures grow with n and cannot exceed n − 1: compare only curves of equal n.",
        ...(ranks.some((row) => isNormed(analysis, row))
          ? ["The last layer has the final norm applied."]
          : []),
        ...caveats,
      ],
      rows: [panelRow("erank", "Effective rank"), panelRow("id", "Intrinsic dimension")],
    }),
  ];
}

/** One line, or a line for each checkpoint where their sizes differ. */
function sizesOf(rows: readonly GeometryRow[]): string[] {
  const bySite = (own: readonly GeometryRow[]): string => {
    const sites = [...groupBy(own, ({ site }) => site)];
    const sizes = sites.map(([site, [{ n }]]) => (sites.length > 1 ? `${n} (${site ?? "no site"})` : n));
    return `n = ${sizes.join(", ")}`;
  };
  const lines = [...groupBy(rows, ({ checkpoint }) => checkpoint)].map(([name, own]) => [name, bySite(own)]);
  return lines.every(([, sizes]) => sizes === lines[0][1])
    ? [lines[0][1]]
    : lines.map((line) => line.join(": "));
}
