import type { Figure, Panel } from "../report/charts/figure.js";
import { NEUTRAL, PALETTE } from "../report/charts/theme.js";
import type { Point } from "./curves.js";
import { MEASURE_TITLES, MEASURES } from "./judged.js";
import { OUTCOMES } from "./paths.js";
import type { Share } from "./shares.js";
import { type FileSummary, type Summary, titleOf } from "./summary.js";

const BAR_HEIGHT = 22;
const PERCENT = {
  type: "quantitative",
  scale: { domain: [0, 1] as number[] },
  axis: { format: "%", tickCount: 5 },
} as const;
const BY_FILE = { field: "file", type: "nominal", sort: null, title: null } as const;

/** Each figure that the files have the scores for. */
export function scoreFigures({ files, complementarity, judges }: Summary): Figure[] {
  const sampled = files.filter(({ curves }) => curves !== null && curves.samples.least > 1);
  const byK = (measure: "pass_at_k" | "maj_at_k"): [string, Point[]][] =>
    sampled.map((file) => [titleOf(file), file.curves?.[measure] ?? []]);
  return [
    files.length > 1 && shareFigure("accuracy", "Accuracy", files, { "Ans Acc": ({ ans_acc }) => ans_acc }),
    sampled.length > 0 &&
      curveFigure("samples", "Accuracy with k samples", {
        "pass@k": byK("pass_at_k"),
        "maj@k": byK("maj_at_k"),
      }),
    complementarity.length > 0 &&
      curveFigure(
        "complementarity",
        "CoT and PAL, with k samples of each",
        Object.fromEntries(
          complementarity.map(({ cot, pal, curves }) => [
            `${cot} and ${pal}`,
            Object.entries(curves).map(([name, points]) => [name.replace("_", " "), points]),
          ]),
        ),
      ),
    files.some(({ paths }) => paths !== null) && outcomeFigure(files),
    ...judges.map((judge, index) =>
      shareFigure(
        `judged-${index + 1}`,
        "Judged scores",
        files,
        Object.fromEntries(
          MEASURES.map((name) => [MEASURE_TITLES[name], ({ judged }) => judged[index][name]]),
        ),
        [`Model-labelled by ${judge}.`],
      ),
    ),
  ].filter((figure) => figure !== false);
}

/** One panel a measure, and one dot a file. */
function shareFigure(
  name: string,
  title: string,
  files: readonly FileSummary[],
  measures: Record<string, (file: FileSummary) => Share | null | undefined>,
  caveats: string[] = [],
): Figure {
  const rows = Object.entries(measures).flatMap(([measure, shareOf]) =>
    files.map((file) => ({ measure, file: titleOf(file), ...shareOf(file) })),
  );
  const panels = Object.keys(measures).map((measure, index): Panel => ({
    title: measure,
    data: { values: rows.filter((row) => row.measure === measure) },
    encoding: { y: { ...BY_FILE, scale: { domain: files.map(titleOf) }, ...(index > 0 && { axis: null }) } },
    layer: [
      {
        mark: { type: "rule", color: PALETTE[0] },
        encoding: { x: { ...PERCENT, field: "low", title: null }, x2: { field: "high" } },
      },
      {
        mark: { type: "circle", size: 50, opacity: 1, color: PALETTE[0] },
        encoding: { x: { ...PERCENT, field: "value", title: null } },
      },
    ],
  }));
  return {
    name,
    title,
    caption: "Lines are 95% intervals over problems.",
    caveats,
    groups: [panels],
    size: { width: panels.length > 1 ? 150 : 420, height: BAR_HEIGHT * files.length, columns: panels.length },
    legend: [],
    table: { columns: ["measure", "file", "value", "low", "high", "n"], rows },
  };
}

/** Each panel has named curves over k. */
function curveFigure(name: string, title: string, panels: Record<string, [string, Point[]][]>): Figure {
  const rows = Object.entries(panels).flatMap(([panel, curves]) =>
    curves.flatMap(([series, points]) => points.map((point) => ({ panel, series, ...point }))),
  );
  const legend = [...new Set(rows.map(({ series }) => series))];
  const ticks = [...new Set(rows.map(({ k }) => k))].filter((k) => Number.isInteger(Math.log2(k)));
  const x = {
    field: "k",
    type: "quantitative",
    scale: { type: "log", base: 2, nice: false, padding: 8 },
    axis: { values: ticks, format: "d" },
  } as const;
  const y = { ...PERCENT, field: "value", title: "Problems solved" } as const;
  const band = { y: { ...y, field: "low" }, y2: { field: "high" } };
  const scale = { domain: legend, range: [...PALETTE, NEUTRAL] };
  return {
    name,
    title,
    caption: "Unbiased estimates from all samples, with 95% intervals over problems.",
    caveats: [],
    groups: [
      Object.keys(panels).map((panel) => ({
        title: panel,
        data: { values: rows.filter((row) => row.panel === panel) },
        encoding: { x, color: { field: "series", type: "nominal", title: null, scale } },
        layer: [
          {
            mark: ticks.length > 1 ? { type: "area", opacity: 0.12 } : { type: "rule", opacity: 0.4 },
            encoding: band,
          },
          { mark: { type: "line", point: true, strokeWidth: 1.6 }, encoding: { y } },
        ],
      })),
    ],
    size: { width: 320, height: 220, columns: 2 },
    legend,
    table: { columns: ["panel", "series", "k", "value", "low", "high", "n"], rows },
  };
}

function outcomeFigure(files: readonly FileSummary[]): Figure {
  const rows = files.flatMap(({ paths, ...file }) =>
    OUTCOMES.flatMap((outcome, order) => {
      const count = paths?.counts[outcome] ?? null;
      return paths && count !== null
        ? [{ file: titleOf(file), outcome, order, count, share: count / paths.n }]
        : [];
    }),
  );
  const [blue, vermilion, , pink, orange, sky] = PALETTE;
  const scale = { domain: [...OUTCOMES], range: [blue, vermilion, sky, orange, "#555555", pink, NEUTRAL] };
  return {
    name: "outcomes",
    title: "The two paths and the final answer",
    caption:
      "Blue is a right final answer and orange a wrong one; the lighter shade is where the paths disagree.",
    caveats: [],
    groups: [
      [
        {
          data: { values: rows },
          mark: "bar",
          encoding: {
            y: BY_FILE,
            x: { ...PERCENT, field: "share", title: "Records" },
            color: { field: "outcome", type: "nominal", title: null, scale },
            order: { field: "order" },
          },
        },
      ],
    ],
    size: { width: 520, height: BAR_HEIGHT * files.filter(({ paths }) => paths).length, columns: 1 },
    legend: [...OUTCOMES],
    table: { columns: ["file", "outcome", "count", "share"], rows },
  };
}
