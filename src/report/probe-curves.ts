import {
  type Analysis,
  type ClassifierName,
  FOLDS,
  type ProbeRow,
  type ProbeSetup,
} from "../analysis/results.js";
import { groupBy } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { composeFigure, type Encoding, type Figure, layerAxis, PALETTE, type Panel, wrap } from "./figure.js";

const SERIES: Record<ClassifierName, { title: string; colour: string; shape: string }> = {
  knn: { title: "KNN", colour: PALETTE[0], shape: "circle" },
  svm: { title: "Linear SVM", colour: PALETTE[1], shape: "square" },
  forest: { title: "Random forest", colour: PALETTE[2], shape: "triangle-up" },
  majority: { title: "Majority class", colour: "#777777", shape: "stroke" },
};

/** Where every classifier is this far above the baseline, the axis skips the gap so that they can be told apart. */
const WIDE_GAP = 0.2;

/** A row of panels for each of `probes` that could be tested; no figure where none could. */
export function probeFigure(
  analysis: Analysis,
  name: string,
  title: string,
  probes: readonly string[],
): Figure[] {
  const setups = probes.flatMap((probe) => analysis.setups.filter((setup) => setup.probe === probe));
  if (setups.length === 0) return [];
  const scores = analysis.probes.filter(
    ({ probe, metric }) => metric === "accuracy" && probes.includes(probe),
  );
  const series = (Object.keys(SERIES) as ClassifierName[])
    .filter((classifier) => scores.some((score) => score.classifier === classifier))
    .map((classifier) => SERIES[classifier]);

  const caveats = [];
  if (analysis.checkpoints.some(({ manifest, layers }) => manifest.extraction && layers.includes(0))) {
    caveats.push("Layer 0 is the embedding: what a probe finds there needs no context.");
  }
  if (scores.some(({ note }) => note !== null))
    caveats.push("× marks a layer at which the SVM did not converge.");
  if (setups.some(({ rows, eligible }) => rows.length < eligible))
    caveats.push("Rows are a stratified sample.");

  const rows = [...groupBy(setups, ({ probe }) => probe)].flatMap(([probe, own]) => {
    const style = { series, x: layerAxis(analysis), titled: probes.length > 1 };
    const probeScores = scores.filter((score) => score.probe === probe);
    return wrap(
      own.map((setup) => panel(setup, probeScores, style)),
      3,
    );
  });
  const caption =
    `Out-of-fold accuracy on raw states, over ${FOLDS} folds that never split a problem. ` +
    "Where the baseline is far below, it has a strip of its own.";
  return [composeFigure(analysis, { name, title, caption, caveats, rows })];
}

interface Style {
  series: (typeof SERIES)[ClassifierName][];
  x: NonNullable<Encoding["x"]>;
  /** Whether a panel must name its probe. */
  titled: boolean;
}

/** `scores` are those of all checkpoints, so that their panels share an axis. */
function panel(
  { checkpoint, title, rows, problems, classes }: ProbeSetup,
  scores: ProbeRow[],
  style: Style,
): Panel {
  const heading = {
    text: style.titled ? `${title}: ${checkpoint}` : checkpoint,
    subtitle: `${classes.length} classes, ${counted(rows.length, "row")}, ${counted(problems, "problem")}`,
  };
  const isBaseline = ({ classifier }: ProbeRow): boolean => classifier === "majority";
  const lowest = Math.min(...scores.filter((score) => !isBaseline(score)).map(({ value }) => value));
  const baseline = Math.max(...scores.filter(isBaseline).map(({ value }) => value));
  const own = scores.filter((score) => score.checkpoint === checkpoint);
  const axis = { title: "Accuracy", tickCount: 5, format: ".0%" };
  if (lowest - baseline < WIDE_GAP)
    return { title: heading, height: 200, ...curves(own, style, [0, 1], axis) };

  const floor = Math.min(0.95, Math.floor(20 * lowest) / 20);
  const level = own.find(isBaseline)?.value ?? baseline;
  const above = curves(
    own.filter((score) => !isBaseline(score)),
    { ...style, x: { ...style.x, axis: null } },
    [floor, 1],
    axis,
  );
  const below = curves(own.filter(isBaseline), style, [level - 0.01, level + 0.01], {
    title: null,
    values: [level],
    format: ".0%",
  });
  return {
    spacing: 8,
    vconcat: [
      { title: heading, height: 168, ...above },
      { height: 24, ...below },
    ],
  };
}

type Curves = Extract<Panel, { layer: unknown }>;
type Axis = Extract<NonNullable<Encoding["y"]>, { axis?: unknown }>["axis"];

function curves(scores: ProbeRow[], { series, x }: Style, domain: [number, number], axis: Axis): Curves {
  const values = scores.map(({ layer, classifier, value, note }) => ({
    layer,
    classifier: SERIES[classifier].title,
    accuracy: value,
    converged: note === null,
  }));
  const titles = series.map(({ title }) => title);
  const field = { field: "classifier", type: "nominal", title: "Classifier" } as const;
  const color = { ...field, scale: { domain: titles, range: series.map(({ colour }) => colour) } };
  const shape = { ...field, scale: { domain: titles, range: series.map((style) => style.shape) } };
  const baseline = { field: "classifier", equal: SERIES.majority.title };
  return {
    width: 320,
    data: { values },
    encoding: {
      x,
      y: { field: "accuracy", type: "quantitative", scale: { domain, nice: false, padding: 8 }, axis },
    },
    layer: [
      {
        transform: [{ filter: baseline }],
        mark: { type: "line", strokeWidth: 1.4, strokeDash: [4, 3] },
        encoding: { color },
      },
      {
        transform: [{ filter: { not: baseline } }],
        mark: { type: "line", strokeWidth: 1.4 },
        encoding: { color },
      },
      {
        mark: { type: "point", filled: true, size: 22, opacity: 1, aria: false },
        encoding: { color, shape },
      },
      {
        transform: [{ filter: { field: "converged", equal: false } }],
        mark: { type: "text", text: "×", fontSize: 16 },
      },
    ],
  };
}
