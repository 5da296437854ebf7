import { csv } from "../formats/csv.js";
import { type Content, jsonText } from "../formats/writing.js";
import type { Row } from "../store/tables.js";
import type { AnalyzeSettings } from "./options.js";
import type { Analysis } from "./results.js";

export const CLAIMS_FILE = "claims.json";

const MEASURE = ["n", "metric", "value", "low", "high", "problems", "note"];

const TABLES = {
  "geometry.csv": ({ geometry, controls }: Analysis) =>
    csv(["checkpoint", "layer", "site", "step", ...MEASURE], [geometry, controls.geometry]),
  "paired.csv": ({ controls }: Analysis) =>
    csv(["base", "checkpoint", "layer", "site", "step", ...MEASURE], [controls.paired]),
  "probes.csv": ({ probes, controls, symbols }: Analysis) =>
    csv(
      ["checkpoint", "layer", "probe", "classifier", ...MEASURE],
      [probes, controls.probes, symbols.probes],
    ),
  "symbols.csv": (analysis: Analysis) =>
    csv(
      ["checkpoint", "layer", "symbol", "modality", "classifier", ...MEASURE, "prevalence"],
      symbolBatches(analysis),
    ),
  [CLAIMS_FILE]: ({ claims }: Analysis) => jsonText(claims),
  "projections.csv": (analysis: Analysis) =>
    csv(
      ["checkpoint", "layer", "set", "method", "row", "trace", "site", "step", "category", "label", "x", "y"],
      projectionBatches(analysis),
    ),
  "predictions.csv": (analysis: Analysis) =>
    csv(
      ["checkpoint", "layer", "probe", "classifier", "row", "trace", "group", "fold", "label", "predicted"],
      predictionBatches(analysis),
    ),
};

type TableName = keyof typeof TABLES;

export function tableNames(settings: AnalyzeSettings): TableName[] {
  const { stores, only, controls, bundledProbes, predictions } = settings;
  const probed = only.includes("probes");
  const wanted: Record<TableName, boolean> = {
    "geometry.csv": only.includes("geometry"),
    "paired.csv": only.includes("geometry") && controls && stores.length > 1,
    "probes.csv": probed,
    "symbols.csv": probed && bundledProbes,
    [CLAIMS_FILE]: only.includes("claims"),
    "projections.csv": only.includes("projections"),
    "predictions.csv": probed && predictions,
  };
  return (Object.keys(wanted) as TableName[]).filter((name) => wanted[name]);
}

export function tableFiles(analysis: Analysis, names: readonly TableName[]): Record<string, Content> {
  return Object.fromEntries(names.map((name) => [name, TABLES[name](analysis)]));
}

export function rowsOf({ checkpoints }: Pick<Analysis, "checkpoints">, checkpoint: string): Row[] {
  return checkpoints.find(({ name }) => name === checkpoint)?.rows ?? [];
}

/** The scores, and a line with its reason for each symbol that has none. */
function symbolBatches({ symbols: { scores, counts } }: Analysis): object[][] {
  return [
    scores.map((score) => ({ ...score, layer: score.layer ?? "mean" })),
    counts.filter(({ note }) => note !== null),
  ];
}

function* projectionBatches(analysis: Analysis): Iterable<object[]> {
  for (const { checkpoint, layer, set, method, rows, x, y } of analysis.projections) {
    const table = rowsOf(analysis, checkpoint);
    yield rows.map((row, index) => ({
      ...table[row],
      checkpoint,
      layer,
      set,
      method,
      row,
      x: x[index],
      y: y[index],
    }));
  }
}

function* predictionBatches(analysis: Analysis): Iterable<object[]> {
  for (const { setup, layer, classifier, predicted } of analysis.predictions) {
    const { checkpoint, probe, rows, folds, labels, classes } = setup;
    const table = rowsOf(analysis, checkpoint);
    yield rows.map((row, index) => ({
      checkpoint,
      layer,
      probe,
      classifier,
      row,
      trace: table[row].trace,
      group: table[row].group,
      fold: folds[index],
      label: classes[labels[index]],
      predicted: classes[predicted[index]],
    }));
  }
}
