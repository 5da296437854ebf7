import { csv } from "../formats/csv.js";
import type { Content } from "../formats/writing.js";
import type { Row } from "../store/tables.js";
import type { AnalyzeSettings } from "./options.js";
import type { Analysis } from "./results.js";

const MEASURE = ["n", "metric", "value", "low", "high", "problems", "note"];

const TABLES = {
  "geometry.csv": ({ geometry }: Analysis) =>
    csv(["checkpoint", "layer", "site", "step", ...MEASURE], [geometry]),
  "probes.csv": ({ probes }: Analysis) =>
    csv(["checkpoint", "layer", "probe", "classifier", ...MEASURE], [probes]),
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

export function tableNames({ only, predictions }: AnalyzeSettings): (keyof typeof TABLES)[] {
  const names = [...new Set(only)].map((part) => `${part}.csv` as const);
  return predictions && only.includes("probes") ? [...names, "predictions.csv"] : names;
}

export function tableFiles(analysis: Analysis, settings: AnalyzeSettings): Record<string, Content> {
  return Object.fromEntries(tableNames(settings).map((name) => [name, TABLES[name](analysis)]));
}

export function rowsOf({ checkpoints }: Pick<Analysis, "checkpoints">, checkpoint: string): Row[] {
  return checkpoints.find(({ name }) => name === checkpoint)?.rows ?? [];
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
