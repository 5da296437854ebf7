import {
  type ControlledSetup,
  FOLDS,
  type PredictorName,
  type ProbeControl,
  type ProbeMetric,
  type ProbeRow,
  type ProbeSetup,
} from "../../analysis/results.js";
import { groupBy } from "../../numerics/sampling.js";
import { counted } from "../../progress.js";
import { curvePanel, extent, readingOf, type ValueAxis } from "../charts/curves.js";
import type { Panel } from "../charts/figure.js";
import { bandCaveat, convergenceCaveat, provided } from "./caveats.js";
import { byCheckpoint, checkpointPanelSize, type Choice, type Context, MEASURE_COLUMNS } from "./context.js";
import { isBaseline, PREDICTOR_NAMES, PREDICTORS, scoreAxis } from "./predictors.js";

export type Score = ProbeRow<PredictorName>;

export const PROBE_COLUMNS = ["checkpoint", "layer", "probe", "classifier", ...MEASURE_COLUMNS];

export const CONTROLS: Record<ProbeControl, { title: string; caveat: string }> = {
  position_matched: {
    title: "Matched on position",
    caveat:
      "Matched on position: only rows that leave the classes equally common for each token and in each tenth of the positions.",
  },
  unseen_tokens: {
    title: "On unseen tokens",
    caveat:
      "On unseen tokens: the probe saw neither a row's token nor its problem, and each token type weighs the same.",
  },
};

/** Where all classifiers score above this, a second row of panels shows them from close up. */
const CLOSE_UP = 0.8;

/** Some probes as the paper measures them, and under controls; no figure where none could be tested. */
export function probeFigures(
  context: Context,
  name: string,
  title: string,
  probes: readonly string[],
): Choice[] {
  const { setups, controls } = context.analysis;
  const own = probes.flatMap((probe) => setups.filter((setup) => setup.probe === probe));
  const checks = probes.flatMap((probe) => [
    ...own.filter((setup) => setup.probe === probe),
    ...controls.setups.filter((setup) => setup.of === probe),
  ]);
  const all = [...context.analysis.probes, ...controls.probes];
  const isScaled = ({ classifier }: Score): boolean => classifier === "knn_z" || classifier === "svm_z";
  const folds = `over ${FOLDS} folds that never split a problem`;
  return [
    ...probeFigure(
      context,
      own,
      "accuracy",
      all.filter((score) => !isScaled(score)),
      {
        name,
        title,
        label: "As the paper measures it",
        caption: `Out-of-fold accuracy on raw states, ${folds}. Broken lines are baselines.`,
      },
    ),
    ...probeFigure(context, checks, "balanced_accuracy", all, {
      name: `balanced-${name}`,
      title: `${title}, ${controls.probes.length > 0 ? "under controls" : "balanced"}`,
      label: controls.probes.length > 0 ? "Under controls" : "Balanced accuracy",
      caption: `The mean of the classes' out-of-fold recalls, which a common class cannot inflate, ${folds}. Broken lines are baselines.`,
    }),
  ];
}

function probeFigure(
  context: Context,
  setups: readonly (ProbeSetup | ControlledSetup)[],
  metric: ProbeMetric,
  candidates: readonly Score[],
  words: Pick<Choice, "name" | "label" | "title" | "caption">,
): Choice[] {
  const probes = groupBy(setups, ({ probe }) => probe);
  const scores = candidates.filter((score) => score.metric === metric && probes.has(score.probe));
  if (scores.length === 0) return [];
  const present = PREDICTOR_NAMES.filter((name) => scores.some(({ classifier }) => classifier === name));
  const series = present.map((name) => PREDICTORS[name]);
  const titled = setups.some((setup) => !("of" in setup) && setup.probe !== setups[0].probe);

  const groups = [...probes].flatMap(([probe, own]) => {
    const row = (shown: Score[], axis: ValueAxis, isCloseUp = false): Panel[] =>
      byCheckpoint(context, own).map(([checkpoint, [setup]]) => {
        const drawn = shown.filter((score) => score.checkpoint === checkpoint);
        const facts = isCloseUp ? ["Close-up, without the baselines"] : factsOf(setup, drawn);
        return curvePanel(
          { text: checkpoint, subtitle: [...subjectOf(context, setup, titled), ...facts] },
          drawn.map((score) => ({
            ...readingOf(score, PREDICTORS[score.classifier].name),
            flagged: score.note !== null,
          })),
          { layers: context.layers, legend: "Classifier or baseline", series, axis },
        );
      });
    const all = scores.filter((score) => score.probe === probe);
    const classifiers = all.filter((score) => !isBaseline(score));
    const lowest = classifiers.reduce((least, { value }) => Math.min(least, value), 1);
    const isCrowded = lowest > CLOSE_UP && lowest < 1 && extent(all)[0] < CLOSE_UP && own.length <= 3;
    return [
      row(all, scoreAxis(metric, all)),
      ...(isCrowded ? [row(classifiers, scoreAxis(metric, classifiers, 50), true)] : []),
    ];
  });

  const caveats = [
    ...new Set(setups.flatMap((setup) => ("of" in setup ? [CONTROLS[setup.control].caveat] : []))),
    ...provided(
      context.checkpoints.some(({ manifest, layers }) => manifest.extraction && layers.includes(0)),
      "Layer 0 is the embedding: what a probe finds there needs no context.",
    ),
    ...provided(
      present.includes("control_task"),
      "The control task gives each token a random label: it shows what a probe can memorise.",
    ),
    ...provided(
      setups.some((setup) => !("of" in setup) && setup.rows.length < setup.eligible),
      "Rows are a stratified sample.",
    ),
    ...convergenceCaveat(scores),
    ...bandCaveat(
      scores,
      setups.some((setup) => "of" in setup && setup.control === "unseen_tokens")
        ? ", or over token types on unseen tokens"
        : "",
    ),
  ];
  const legend = series.map(({ name }) => name);
  return [
    {
      ...words,
      caveats,
      groups,
      size: { ...checkpointPanelSize(context), ...(groups.length > 2 && { height: 150 }) },
      legend,
      table: { columns: PROBE_COLUMNS, rows: scores },
    },
  ];
}

/** What a panel probes, where the figure's title does not say it all. */
function subjectOf({ analysis }: Context, setup: ProbeSetup | ControlledSetup, titled: boolean): string[] {
  const checked = "of" in setup ? analysis.setups.find(({ probe }) => probe === setup.of) : setup;
  const words = [
    ...provided(titled, checked?.title ?? setup.title),
    ...("of" in setup ? [CONTROLS[setup.control].title] : []),
  ];
  return provided(words.length > 0, words.join(" · "));
}

/** A baseline that scores high lies under the classifiers' lines, where it is needed most, so it is also given in words. */
function factsOf({ classes, rows, problems }: ProbeSetup, scores: readonly Score[]): string[] {
  const rivals = (["token_identity", "position"] as const).flatMap((name) => {
    const value = scores.find(({ classifier }) => classifier === name)?.value ?? 0;
    return provided(value > CLOSE_UP, `${PREDICTORS[name].name} scores ${(100 * value).toFixed(1)}%`);
  });
  return [
    `${classes.length} classes, ${counted(rows.length, "row")}, ${counted(problems, "problem")}`,
    ...rivals,
  ];
}
