import { evenlySpread } from "../../analysis/projections.js";
import { CLASSIFIERS, type ProbeMetric } from "../../analysis/results.js";
import { type Modality, SYMBOLS, type SymbolScore } from "../../analysis/symbols/results.js";
import { counted } from "../../progress.js";
import { curvePanel, type Heading, readingOf, type Series } from "../charts/curves.js";
import type { Panel } from "../charts/figure.js";
import { PALETTE } from "../charts/theme.js";
import { bandCaveat, convergenceCaveat, provided } from "./caveats.js";
import { byCheckpoint, type Choice, type Context, MEASURE_COLUMNS } from "./context.js";
import { PREDICTORS, SCORE_TITLES, scoreAxis } from "./predictors.js";

export type LayerScore = SymbolScore & { layer: number };

export const SYMBOL_COLUMNS = [
  "checkpoint",
  "layer",
  "symbol",
  "modality",
  "classifier",
  ...MEASURE_COLUMNS,
  "prevalence",
];

export const MODALITIES: Record<Modality, Series> = {
  code: { name: "Code", colour: PALETTE[0] },
  image: { name: "Image", colour: PALETTE[1] },
};

const DASHES = { svm: [1, 0], knn: [4, 2], forest: [1.5, 2] };

/** A panel for each symbol is too much for more checkpoints than this. */
const MOST_BY_SYMBOL = 3;

export function layerScores({ analysis }: Context, metric: ProbeMetric): LayerScore[] {
  return analysis.symbols.scores.filter(
    (score): score is LayerScore => score.layer !== null && score.metric === metric,
  );
}

/** What a reader must know of any chart or table of the symbols' scores. */
export function symbolCaveats({ analysis }: Context, metric: ProbeMetric): string[] {
  const { counts } = analysis.symbols;
  const unprobed = SYMBOLS.filter((name) =>
    counts.some(({ symbol, note }) => symbol === name && note !== null),
  );
  return [
    ...provided(
      metric === "accuracy",
      "A rare symbol scores high by always being denied: compare with the majority class.",
    ),
    ...provided(
      counts.some(({ spelled, note }) => spelled > 0 && note === null),
      "Code can spell a symbol out, which an image cannot.",
    ),
    ...provided(
      unprobed.length > 0,
      `Not probed in some or all checkpoints, and so not in their means: ${unprobed.join(", ")}.`,
    ),
  ];
}

export function symbolFigures(context: Context): Choice[] {
  return (["accuracy", "balanced_accuracy"] as const).flatMap((metric) => {
    const scores = layerScores(context, metric);
    return scores.length === 0
      ? []
      : [meanFigure(context, metric, scores), eachSymbolFigure(context, metric, scores)];
  });
}

function meanFigure(context: Context, metric: ProbeMetric, all: LayerScore[]): Choice {
  const scores = all.filter(({ symbol }) => symbol === "mean");
  const series = [MODALITIES.code, { ...MODALITIES.image, dash: [4, 2] }, PREDICTORS.majority];
  const draw = drawer(context, metric, scores, series, ({ modality }) => MODALITIES[modality].name);
  const groups = byCheckpoint(context, scores).map(([checkpoint, own]) =>
    CLASSIFIERS.map((name) =>
      draw(
        { text: checkpoint, subtitle: `${PREDICTORS[name].name}, ${counted(own[0].problems, "problem")}` },
        own.filter(({ classifier }) => classifier === name || classifier === "majority"),
      ),
    ),
  );
  return {
    name: `table5-${metric.replace("_", "-")}`,
    label: SCORE_TITLES[metric],
    title: `Symbols in code and in images: mean ${SCORE_TITLES[metric].toLowerCase()}`,
    caption:
      "How well the pooled state of a step's code, or of its diagram, tells which LaTeX symbols the question has, as a mean over the symbols.",
    caveats: [...symbolCaveats(context, metric), ...convergenceCaveat(scores), ...bandCaveat(scores)],
    groups,
    size: { width: 260, height: groups.length > 3 ? 110 : 170, columns: 3 },
    legend: series.map(({ name }) => name),
    table: { columns: SYMBOL_COLUMNS, rows: scores },
  };
}

function eachSymbolFigure(context: Context, metric: ProbeMetric, all: LayerScore[]): Choice {
  const probed = byCheckpoint(
    context,
    all.filter(({ symbol }) => symbol !== "mean"),
  );
  const shown = evenlySpread(probed, MOST_BY_SYMBOL);
  const scores = shown.flatMap(([, own]) => own);
  const nameOf = ({ modality, classifier }: Pick<SymbolScore, "modality" | "classifier">): string =>
    `${MODALITIES[modality].name}: ${PREDICTORS[classifier].name}`;
  const series = [
    ...(["code", "image"] as const).flatMap((modality) =>
      CLASSIFIERS.map((classifier) => ({
        name: nameOf({ modality, classifier }),
        colour: MODALITIES[modality].colour,
        dash: DASHES[classifier],
        bare: classifier !== "svm",
      })),
    ),
    PREDICTORS.majority,
  ];
  const draw = drawer(context, metric, scores, series, nameOf);
  const groups = shown.map(([checkpoint, own]) =>
    SYMBOLS.flatMap((name) => {
      const rows = own.filter(({ symbol }) => symbol === name);
      if (rows.length === 0) return [];
      const share = `In ${(100 * (rows[0].prevalence ?? NaN)).toFixed(0)}% of ${counted(rows[0].problems, "problem")}`;
      return [draw({ text: `${name}: ${checkpoint}`, subtitle: share }, rows)];
    }),
  );
  return {
    name: `table5-symbols-${metric.replace("_", "-")}`,
    label: `${SCORE_TITLES[metric]} by symbol`,
    title: `Each symbol in code and in images: ${SCORE_TITLES[metric].toLowerCase()}`,
    caption: "One binary probe for each symbol: does the question have it?",
    caveats: [
      ...symbolCaveats(context, metric),
      ...provided(
        shown.length < probed.length,
        `${shown.length} of ${probed.length} checkpoints; the CSV tables have all.`,
      ),
      ...convergenceCaveat(scores),
      ...bandCaveat(scores, ", drawn for the SVM"),
    ],
    groups,
    size: { width: 200, height: 140, columns: 4 },
    legend: series.map(({ name }) => name),
    table: { columns: SYMBOL_COLUMNS, rows: scores },
  };
}

/** Draws panels that share an axis. Code and image rows have the same labels, so one majority line serves both. */
function drawer(
  { layers }: Context,
  metric: ProbeMetric,
  scores: LayerScore[],
  series: Series[],
  nameOf: (score: LayerScore) => string,
): (heading: Heading, rows: LayerScore[]) => Panel {
  const style = { layers, legend: "Read from", series, axis: scoreAxis(metric, scores) };
  return (heading, rows) => {
    const baselines = rows.filter(({ classifier }) => classifier === "majority");
    const readings = [
      ...rows
        .filter(({ classifier }) => classifier !== "majority")
        .map((row) => ({ ...readingOf(row, nameOf(row)), flagged: row.note !== null })),
      ...baselines
        .filter(({ modality }) => modality === baselines[0].modality)
        .map((row) => readingOf(row, PREDICTORS.majority.name)),
    ];
    return curvePanel(heading, readings, style);
  };
}
