import { CLASSIFIERS, type ProbeMetric } from "../../analysis/results.js";
import { groupBy } from "../../numerics/sampling.js";
import { extent, type Heading, type Reading, readingOf, type ValueAxis } from "../charts/curves.js";
import type { Figure } from "../charts/figure.js";
import { heatPanel } from "../charts/heat-map.js";
import { convergenceCaveat, provided } from "./caveats.js";
import type { Choice, Context } from "./context.js";
import { byGroup, type GroupRow, type Metric, metricAxis, METRICS, select } from "./metrics.js";
import { isBaseline, PREDICTOR_NAMES, PREDICTORS, SCORE_TITLES } from "./predictors.js";
import { CONTROLS, PROBE_COLUMNS } from "./probes.js";
import { layerScores, MODALITIES, SYMBOL_COLUMNS, symbolCaveats } from "./symbols.js";

type Measured = Omit<Reading, "series"> & { checkpoint: string; note: string | null };

interface HeatMap extends Pick<Choice, "name" | "label" | "caveats"> {
  groups: (Heading & { own: Measured[] })[][];
  axis: ValueAxis;
  columns: string[];
  /** Whether a row's note is of a solver that did not converge. */
  solved?: boolean;
  signed?: boolean;
}

const SCORES: ProbeMetric[] = ["accuracy", "balanced_accuracy"];

/** Each metric by layer and training step, where two or more checkpoints have such a step. */
export function trainingFigures(whole: Context, stemOf: (probe: string) => string): Choice[] {
  const [base] = whole.checkpoints;
  const saved = whole.checkpoints.filter(({ trainingStep }) => trainingStep !== null);
  if (saved.length < 2) return [];
  // A base with no step of its own is where the run began.
  const run = [...new Set([base, ...saved])].sort((a, b) => (a.trainingStep ?? -1) - (b.trainingStep ?? -1));
  const steps = new Map(
    run.map(({ name, trainingStep }) => {
      const isAlone =
        trainingStep !== null && run.filter((other) => other.trainingStep === trainingStep).length === 1;
      return [name, { trainingStep, label: isAlone ? trainingStep.toLocaleString("en") : name }];
    }),
  );
  const { analysis } = whole;
  const inRun = <T extends { checkpoint: string }>(rows: readonly T[]): T[] =>
    rows.filter(({ checkpoint }) => steps.has(checkpoint));

  const draw = ({
    name,
    label,
    caveats,
    groups,
    axis,
    columns,
    solved = false,
    signed = false,
  }: HeatMap): Choice => {
    const rows = groups.flat().flatMap(({ own }) => own);
    const present = [...steps].filter(([checkpoint]) => rows.some((row) => row.checkpoint === checkpoint));
    const style = { layers: whole.layers, steps: present.map(([, step]) => step.label), axis, signed };
    const reading = (row: Measured): Reading => ({
      ...readingOf(row, steps.get(row.checkpoint)?.label ?? ""),
      flagged: solved && row.note !== null,
    });
    const size: Figure["size"] = {
      width: 201,
      height: Math.min(300, Math.max(70, 13 * present.length)),
      columns: 6,
    };
    return {
      name: `training-${name}`,
      label,
      title: `${label}, over training`,
      caption: "A row for each checkpoint and a column for each layer. A white cell has no value.",
      caveats: [
        ...caveats,
        ...(solved ? convergenceCaveat(rows) : []),
        "Rows are evenly spaced whatever their steps.",
        ...provided(
          rows.some(({ low }) => low !== null),
          "Intervals are in the chart's CSV.",
        ),
      ],
      groups: groups.map((group) =>
        group.map(({ own, ...heading }) => heatPanel(heading, own.map(reading), style)),
      ),
      size,
      legend: [],
      table: {
        columns: ["training_step", ...columns],
        rows: rows.map((row) => ({ ...row, training_step: steps.get(row.checkpoint)?.trainingStep })),
      },
    };
  };

  const metrics = (Object.keys(METRICS) as Metric[]).flatMap((metric): HeatMap[] => {
    const { rows: all, caveats, table } = select(whole, [metric]);
    const rows = inRun(all);
    if (rows.length === 0) return [];
    const map = {
      name: metric.replaceAll("_", "-"),
      label: METRICS[metric].title,
      caveats,
      columns: table.columns,
    };
    return [
      { ...map, groups: byGroup(rows), axis: { ...metricAxis(rows), domain: valueRange(rows) } },
      ...changeMap(map, rows, run[0].name),
    ];
  });

  const scores = inRun([...analysis.probes, ...analysis.controls.probes]).filter(
    (score) => !isBaseline(score),
  );
  const titles = new Map(analysis.setups.map(({ probe, title }) => [probe, title]));
  const checks = new Map(analysis.controls.setups.map((setup) => [setup.probe, setup]));
  const subjects = [
    ...[...titles].map(([probe, label]) => ({
      probe,
      name: stemOf(probe),
      label,
      caveats: [],
      scored: SCORES,
    })),
    ...[...checks].map(([probe, { of, control }]) => ({
      probe,
      name: `${control.replace("_", "-")}-${stemOf(of)}`,
      label: `${titles.get(of) ?? of}, ${CONTROLS[control].title.toLowerCase()}`,
      caveats: [CONTROLS[control].caveat],
      scored: ["balanced_accuracy" as const],
    })),
  ];
  const probes = subjects.flatMap(({ probe, scored, ...words }) =>
    scored.flatMap((metric): HeatMap[] => {
      const rows = scores.filter((score) => score.probe === probe && score.metric === metric);
      const byClassifier = groupBy(rows, ({ classifier }) => classifier);
      const panels = PREDICTOR_NAMES.flatMap((name) => {
        const own = byClassifier.get(name);
        return own ? [{ text: PREDICTORS[name].name, own }] : [];
      });
      const caveats = [...words.caveats, "This probe's own chart has its baselines."];
      return scoreMap({ ...words, caveats, groups: [panels], columns: PROBE_COLUMNS }, metric);
    }),
  );

  const symbols = SCORES.flatMap((metric) => {
    const means = inRun(layerScores(whole, metric)).filter(({ symbol }) => symbol === "mean");
    const groups = [...groupBy(means, ({ modality }) => modality)].map(([modality, rows]) =>
      CLASSIFIERS.map((name) => ({
        text: `${MODALITIES[modality].name}: ${PREDICTORS[name].name}`,
        own: rows.filter(({ classifier }) => classifier === name),
      })),
    );
    return scoreMap(
      {
        name: "symbols",
        label: "Symbols",
        caveats: symbolCaveats(whole, metric),
        groups,
        columns: SYMBOL_COLUMNS,
      },
      metric,
    );
  });
  return [...metrics, ...probes, ...symbols].map(draw);
}

function scoreMap(map: Omit<HeatMap, "axis">, metric: ProbeMetric): HeatMap[] {
  const rows = map.groups.flat().flatMap(({ own }) => own);
  if (rows.length === 0) return [];
  const title = SCORE_TITLES[metric];
  const axis = { title, domain: valueRange(rows), format: ".1~%" };
  return [
    {
      ...map,
      name: `${map.name}-${metric.replace("_", "-")}`,
      label: `${map.label}: ${title.toLowerCase()}`,
      axis,
      solved: true,
    },
  ];
}

/** Depth moves most metrics far more than training does. Dividing by the first checkpoint leaves what training did. */
function changeMap(map: Omit<HeatMap, "axis" | "groups">, rows: GroupRow[], first: string): HeatMap[] {
  const keyOf = ({ layer, site, step }: GroupRow): string => JSON.stringify([layer, site, step]);
  const starts = new Map(
    rows.filter(({ checkpoint }) => checkpoint === first).map((row) => [keyOf(row), row]),
  );
  const changes = rows.flatMap((row) => {
    const start = starts.get(keyOf(row))?.value;
    if (!start || row.value === null || row.checkpoint === first) return [];
    return [
      {
        ...row,
        value: row.value / start - 1,
        low: null,
        high: null,
        note: `the change from ${first}, as a fraction`,
      },
    ];
  });
  if (changes.length === 0) return [];
  const reach = Math.max(0.01, ...valueRange(changes).map(Math.abs));
  const axis: ValueAxis = { title: `Change from ${first}`, domain: [-reach, reach], format: "+.1~%" };
  const isUnequal = changes.some((row) => row.n !== starts.get(keyOf(row))?.n);
  const caveats = [
    ...map.caveats,
    ...provided(isUnequal, `n is not everywhere the same as in ${first}.`),
    "A change has no interval of its own.",
  ];
  return [
    {
      ...map,
      name: `${map.name}-change`,
      label: `${map.label}: change`,
      caveats,
      // Renamed, so that a line of the CSV cannot pass for the metric itself.
      groups: byGroup(changes).map((group) =>
        group.map((panel) => ({
          ...panel,
          own: panel.own.map((row) => ({ ...row, metric: `${row.metric}_change` })),
        })),
      ),
      axis,
      signed: true,
    },
  ];
}

function valueRange(rows: readonly Measured[]): [number, number] {
  return extent(rows.map(({ value }) => ({ value, low: null, high: null })));
}
