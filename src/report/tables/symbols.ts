import { figureLayers } from "../../analysis/projections.js";
import { type Checkpoint, CLASSIFIERS, type ProbeMetric } from "../../analysis/results.js";
import { SYMBOLS, type SymbolScore } from "../../analysis/symbols/results.js";
import { groupBy } from "../../numerics/sampling.js";
import { chunks } from "../charts/figure.js";
import { provided, range, syntheticNotice } from "../figures/caveats.js";
import type { Context } from "../figures/context.js";
import { PREDICTORS, SCORE_TITLES } from "../figures/predictors.js";
import { MODALITIES, symbolCaveats } from "../figures/symbols.js";
import { type Table, withInterval } from "./table.js";

export type LabelledTable = Table & { label: string };

/** Two columns each, with intervals, fill a page's width. */
const CHECKPOINTS_A_TABLE = 2;

type Slice = { text: string } & Pick<SymbolScore, "layer" | "symbol">;

/** The paper's Table 5, the same for each symbol, and how common the symbols are. */
export function symbolTables(context: Context): LabelledTable[] {
  const { counts, scores } = context.analysis.symbols;
  const probed = context.checkpoints.filter(({ name }) =>
    scores.some(({ checkpoint }) => checkpoint === name),
  );
  const batches = chunks(probed, CHECKPOINTS_A_TABLE);
  const tables = batches.flatMap((checkpoints, batch) =>
    (["accuracy", "balanced_accuracy"] as const).flatMap((metric) => {
      const layers = [...new Set(checkpoints.flatMap((each) => figureLayers(each, context.settings)))].sort(
        (a, b) => a - b,
      );
      const byLayer = [...layers, null].map((layer): Slice => ({
        text: String(layer ?? "Mean"),
        layer,
        symbol: "mean",
      }));
      const bySymbol = SYMBOLS.map((symbol): Slice => ({ text: symbol, layer: null, symbol }));
      const ending = `${metric.replace("_", "-")}${batches.length > 1 ? `-${batch + 1}` : ""}`;
      const whose = batches.length > 1 ? `: ${checkpoints.map(({ name }) => name).join(", ")}` : "";
      const score = SCORE_TITLES[metric];
      return [
        {
          name: `table5-${ending}`,
          label: score + whose,
          title: `${score} of reading a question's symbols from code or from its diagram, as a mean over the symbols`,
          ...body(context, checkpoints, metric, "Layer", byLayer),
        },
        {
          name: `table5-symbols-${ending}`,
          label: `${score} by symbol${whose}`,
          title: `${score} for each symbol, as a mean over the layers`,
          ...body(context, checkpoints, metric, "Symbol", bySymbol),
        },
      ];
    }),
  );
  return [
    ...tables.filter(({ rows }) => rows.length > 0),
    ...(counts.length > 0 ? [prevalenceTable(context)] : []),
  ];
}

function body(
  context: Context,
  checkpoints: Checkpoint[],
  metric: ProbeMetric,
  by: string,
  slices: Slice[],
): Pick<Table, "notes" | "columns" | "rows"> {
  const keyOf = (
    score: Pick<SymbolScore, "checkpoint" | "modality" | "classifier" | "layer" | "symbol">,
  ): string =>
    JSON.stringify([score.checkpoint, score.modality, score.classifier, score.layer, score.symbol]);
  const scores = groupBy(
    context.analysis.symbols.scores.filter((score) => score.metric === metric),
    keyOf,
  );
  const columns = checkpoints.flatMap(({ name }) =>
    (["code", "image"] as const).map((modality) => ({ checkpoint: name, modality })),
  );
  const lines = slices
    .flatMap((slice) =>
      [...CLASSIFIERS, "majority" as const].map((classifier) => ({
        slice,
        classifier,
        cells: columns.map((column) => scores.get(keyOf({ ...column, ...slice, classifier }))?.[0]),
      })),
    )
    .filter(({ cells }) => cells.some((score) => score !== undefined));
  const shown = lines.flatMap(({ cells }) => cells).filter((score) => score !== undefined);
  const hasPrevalence = by === "Symbol";
  const prevalence = (cells: (SymbolScore | undefined)[]): string =>
    `${range(cells.flatMap((score) => (score?.prevalence == null ? [] : [Math.round(100 * score.prevalence)])))}%`;

  return {
    notes: [
      ...syntheticNotice(checkpoints),
      ...provided(shown.length > 0, `n = ${range(shown.map(({ problems }) => problems))} problems.`),
      ...provided(
        shown.some(({ low }) => low !== null),
        "Brackets are 95% intervals over problems.",
      ),
      ...provided(
        shown.some(({ layer }) => layer === null),
        "The mean over layers leaves out the embedding and the last layer, as the claims do.",
      ),
      ...provided(
        shown.some(({ note }) => note !== null),
        "* marks a score for which the SVM did not converge.",
      ),
      ...symbolCaveats(context, metric),
    ],
    columns: [
      by,
      ...provided(hasPrevalence, "Prevalence"),
      "Classifier",
      ...columns.map(
        ({ checkpoint, modality }) => `${checkpoint}: ${MODALITIES[modality].name.toLowerCase()}`,
      ),
    ],
    rows: lines.map(({ slice, classifier, cells }, index) => [
      ...[slice.text, ...provided(hasPrevalence, prevalence(cells))].map((text) =>
        lines[index - 1]?.slice === slice ? "" : text,
      ),
      PREDICTORS[classifier].name,
      ...cells.map((score) =>
        score ? withInterval(score.value, score, 2) + (score.note === null ? "" : "*") : "—",
      ),
    ]),
  };
}

function prevalenceTable({ analysis }: Context): LabelledTable {
  return {
    name: "table5-prevalence",
    label: "Prevalence",
    title: "How common each symbol is in the questions, and how often the code spells it",
    notes: syntheticNotice(analysis.checkpoints),
    columns: ["Checkpoint", "Symbol", "Problems", "With the symbol", "Code spells it", "Probed"],
    rows: analysis.symbols.counts.map(
      ({ checkpoint, symbol, problems, present, prevalence, spelled, note }) => [
        checkpoint,
        symbol,
        String(problems),
        `${present} (${(100 * prevalence).toFixed(0)}%)`,
        String(spelled),
        note === null ? "yes" : `no, ${note}`,
      ],
    ),
  };
}
