import { cell } from "../analysis/cells.js";
import type { AnalyzeSettings } from "../analysis/options.js";
import type { Analysis } from "../analysis/results.js";
import type { Row } from "../store/tables.js";
import { byColumn, bySiteAndStep, type Colouring } from "./colours.js";
import type { Figure } from "./figure.js";
import { distanceFigure, rankFigure } from "./geometry-curves.js";
import { probeFigure } from "./probe-curves.js";
import { scatterFigure } from "./scatter.js";

export interface Section {
  heading: string;
  figures: Figure[];
  /** Why there may be no figures; undefined where the section is then left out. */
  needs?: string;
}

const SYNTAX_PROBES = ["syntax-category", "function-call"];

/** The report's figures, numbered as in GeoMathCode. */
export function drawSections(analysis: Analysis, { only, labels, minProblems }: AnalyzeSettings): Section[] {
  const needs = (part: (typeof only)[number], rows: string): string =>
    only.includes(part) ? `It needs ${rows}.` : `It needs ${part}, which this analysis left out.`;
  const markers = "step or step_code rows that differ from each other";
  return [
    {
      heading: "Figure 2: reasoning and code steps",
      figures: markerFigures(analysis),
      needs: needs("projections", markers),
    },
    {
      heading: "Figure 3: spread within a step",
      figures: distanceFigure(analysis, minProblems),
      needs: needs("geometry", markers),
    },
    {
      heading: "Figure 4: rank and dimension",
      figures: rankFigure(analysis, minProblems),
      needs: needs("geometry", markers),
    },
    {
      heading: "Figure 5: the space of code tokens",
      figures: syntaxFigures(analysis),
      needs: needs("projections", "code_token rows"),
    },
    { heading: "Other rows", figures: otherRowFigures(analysis, labels) },
    { heading: "Other probes", figures: otherProbeFigures(analysis) },
  ];
}

function markerFigures(analysis: Analysis): Figure[] {
  const shared = { set: "markers", colouring: bySiteAndStep } as const;
  return [
    ...scatterFigure(analysis, {
      ...shared,
      name: "figure2-pca",
      method: "pca",
      title: "Step markers, by PCA",
      caption:
        "One point for each marker, on the first two principal components, with their shares of the variance.",
    }),
    ...scatterFigure(analysis, {
      ...shared,
      name: "figure2-tsne",
      method: "tsne",
      title: "Step markers, by t-SNE",
      caption: "The same markers, placed so that each stays near its nearest neighbours.",
    }),
  ];
}

function syntaxFigures(analysis: Analysis): Figure[] {
  return [
    ...scatterFigure(analysis, {
      name: "figure5-categories",
      set: "code_tokens",
      method: "tsne",
      colouring: (rows) => byColumn(rows, "category", "Category"),
      title: "Code tokens by syntax category",
      caption:
        "One point for the head of each syntax node: its keyword, callee, operator or opening bracket.",
    }),
    ...scatterFigure(analysis, {
      name: "figure5-calls",
      set: "calls",
      method: "tsne",
      colouring: (rows) => byColumn(rows, "label", "Function"),
      title: "Function calls by callee",
      caption:
        "The calls alone, with the commonest callees in colour. A call's label is largely its own token.",
    }),
    ...probeFigure(analysis, "figure5-accuracy", "Probing code tokens for their syntax", SYNTAX_PROBES),
  ];
}

/** Imported rows that are neither markers nor code tokens. */
function otherRowFigures(analysis: Analysis, labels: readonly string[]): Figure[] {
  const colouring = (rows: Row[]): Colouring<Row> => {
    const column = [...labels, "label"].find((name) => rows.some((row) => cell(row, name) !== undefined));
    return column === undefined ? bySiteAndStep(rows) : byColumn(rows, column, column);
  };
  return (["pca", "tsne"] as const).flatMap((method) =>
    scatterFigure(analysis, {
      name: `rows-${method}`,
      set: "other",
      method,
      colouring,
      title: `States, by ${method === "pca" ? "PCA" : "t-SNE"}`,
      caption: "One point for each row that is neither a marker nor a code token.",
    }),
  );
}

function otherProbeFigures(analysis: Analysis): Figure[] {
  const titles = new Map(analysis.setups.map(({ probe, title }) => [probe, title]));
  const taken = new Set<string>();
  return [...titles]
    .filter(([probe]) => !SYNTAX_PROBES.includes(probe))
    .flatMap(([probe, title]) => {
      // A probe's name is the user's text, and this becomes a file's.
      let name = `probe-${probe
        .toLowerCase()
        .replace(/[^a-z0-9_-]+/g, "-")
        .slice(0, 60)}`;
      while (taken.has(name)) name += "_";
      taken.add(name);
      return probeFigure(analysis, name, `Probe: ${title}`, [probe]);
    });
}
