import { FOLDS } from "../../analysis/results.js";
import { counted } from "../../progress.js";
import type { Context } from "../figures/context.js";
import { type Html, html } from "../html.js";
import type { PictureCounts } from "../payload/pictures.js";
import { omissions } from "../provenance.js";
import { checkpointTables, probeTable } from "../tables/setup.js";
import { switcher, tableFigure } from "./parts.js";

/** What was run, on which weights and data, and how each number is defined. Only what this analysis did is said. */
export function methodsSection(context: Context, pictures: PictureCounts): Html {
  const { analysis, checkpoints } = context;
  const left = [...omissions(checkpoints), ...pictureNotes(pictures).map((note) => html`<li>${note}</li>`)];
  const probes = probeTable(analysis);
  const panes = checkpointTables(checkpoints).map((data) => ({
    label: data.columns.slice(1).join(", "),
    content: tableFigure(data),
  }));
  return html`<h3>Weights and data</h3>
    ${switcher("weights-of", "Checkpoints", panes)}
    ${
      left.length > 0
        ? html`<h3>Left out or noticed</h3>
            <ul>
              ${left}
            </ul>`
        : ""
    }
    <h3>Measurements</h3>
    <dl class="terms">
      ${definitions(context).map(
        ([term, text]) =>
          html`<dt>${term}</dt>
            <dd>${text}</dd>`,
      )}
    </dl>
    ${
      probes.rows.length > 0
        ? html`<details>
            <summary>Each probe's rows and classes</summary>
            ${tableFigure(probes)}
          </details>`
        : ""
    }`;
}

function pictureNotes({ shown, leftOut, unreadable }: PictureCounts): string[] {
  return [
    ...(leftOut > 0
      ? [
          `This page holds ${counted(shown, "picture")} and has no room for ${leftOut.toLocaleString("en")} more, which are in the stores. Problems' own pictures and traces' last diagrams came first.`,
        ]
      : []),
    ...(unreadable > 0 ? [`${counted(unreadable, "picture")} could not be read from the stores.`] : []),
  ];
}

function definitions({ analysis, settings }: Context): [string, string][] {
  const { geometry, projections, probes, controls, symbols, claims } = analysis;
  const sampled = `a random sample of ${counted(settings.maxRows, "problem")} from a group that has more`;
  const entries: [readonly unknown[], string, string][] = [
    [
      geometry,
      "Geometry",
      "For each layer, site and step: the mean Euclidean distance from the centroid; and, with λ the eigenvalues of the " +
        "covariance and p = λ / Σλ, the effective rank exp(−Σ p ln p) and the intrinsic dimension (Σλ)² / Σλ². " +
        "The last formula is our reading of the paper's prose.",
    ],
    [
      controls.geometry,
      "Its controls",
      "The distance over the rows' mean norm; the top eigenvalue's share; the TwoNN dimension, on one row a problem " +
        "without near-duplicates; and ranks and dimensions at one n for all groups and checkpoints. " +
        `The last two take ${sampled}; the tables give each n.`,
    ],
    [
      controls.paired,
      "Paired rows",
      "Where a checkpoint and the base read the same tokens: debiased linear CKA, and the mean distance between a token's " +
        `two states, on ${sampled}.`,
    ],
    [
      projections,
      "Projections",
      `PCA, and Barnes-Hut t-SNE from a PCA start at perplexity 30 (less under 91 rows), on at most ${counted(settings.maxRows, "row")}. ` +
        "Each is fitted to one layer of one checkpoint, and turned to face as the layer before it does. No metric is computed in two dimensions.",
    ],
    [
      [...probes, ...symbols.scores],
      "Probes",
      "KNN (k = 5), a linear SVM (C = 1, one against one) and a random forest (100 trees, √d features), on raw states. " +
        `Scores are out of fold, over ${FOLDS} stratified folds that keep a problem's rows together, the same for every layer and checkpoint.`,
    ],
    [
      controls.probes,
      "Their baselines",
      "The majority class; the token's identity alone; its position alone; and a control task that gives each token type a " +
        "random label (Hewitt and Liang, 2019). They are context: no verdict rests on beating them. Z-scoring is fitted inside each fold.",
    ],
    [
      symbols.counts,
      "Symbols",
      "One binary probe for each of eight LaTeX commands, matched whole in the question. Code and image rows come from the same problems.",
    ],
    [
      [...geometry, ...probes].filter(({ low }) => low !== null),
      "Intervals",
      "95%, over problems and not over training seeds: a grouped jackknife for geometry, half-splits for TwoNN, and " +
        "clustered standard errors of out-of-fold scores for probes. On unseen tokens, they are over token types.",
    ],
    [
      claims,
      "Verdicts",
      `Effects are averaged over the inner layers, and over steps with at least ${counted(settings.minProblems, "problem")}, so no layer is picked. ` +
        "A claim is supported if every part holds, and under controls it needs the paper's parts too. It is contradicted if a " +
        "part is reversed after correcting for the number of parts. Otherwise it is untestable if a part lacks data, and else inconclusive.",
    ],
  ];
  return entries.filter(([rows]) => rows.length > 0).map(([, term, text]) => [term, text]);
}
