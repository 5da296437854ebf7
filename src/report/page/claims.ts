import type { Claim, Verdict } from "../../analysis/claims/claim.js";
import { byCheckpoint, type Context } from "../figures/context.js";
import { type Html, html, table } from "../html.js";
import { PART_COLUMNS, partCells, partTables, VERDICT_KINDS, verdictTable } from "../tables/claims.js";
import { latexLink, switcher, tableFigure } from "./parts.js";

/** Each verdict has a sign as well as a colour. */
const SIGNS: Record<Verdict, string> = {
  supported: "✓",
  contradicted: "✕",
  inconclusive: "?",
  untestable: "–",
};

export function claimsSection(context: Context): Html {
  const tables = partTables(context);
  const panes = byCheckpoint(context, context.analysis.claims).map(([label, claims], index) => ({
    label,
    content: html`<div class="claims">${claims.map(claimCard)}</div>
      <p class="downloads">${latexLink(tables[index], "All parts as LaTeX")}</p>`,
  }));
  return html`<p>
      Each finding of the GeoMathCode paper is tested twice: as the paper measures it, and under controls for
      what else could produce it, such as a token's identity, its position or the growth of norms. Verdicts
      average over the layers, so the slider does not change them.
    </p>
    ${tableFigure(verdictTable(context), (text, column) => (column > 1 && Object.hasOwn(SIGNS, text) ? badge(text as Verdict) : text))}
    ${switcher("claims-of", "Checkpoint", panes, panes.length - 1)}`;
}

function badge(verdict: Verdict): Html {
  return html`<span class="verdict ${verdict}"
    ><span aria-hidden="true">${SIGNS[verdict]}</span> ${verdict}</span
  >`;
}

function claimCard(claim: Claim): Html {
  const { id, checkpoint, base, finding, sentences, caveats, parts } = claim;
  const kinds = (["paper", "controlled"] as const).map(
    (kind) =>
      html`<dt>${VERDICT_KINDS[kind]} ${badge(claim[kind])}</dt>
        <dd>${sentences[kind]}</dd>`,
  );
  const rows = parts.map((part) => [
    part.controlled ? "control" : "paper",
    ...partCells(part),
    badge(part.verdict),
  ]);
  return html`<article class="claim">
    <h3>
      ${id}: ${finding}
      <span class="quiet">${checkpoint}${base === null ? "" : ` against ${base}`}</span>
    </h3>
    <dl>${kinds}</dl>
    ${caveats.map((caveat) => html`<p class="quiet">${caveat}</p>`)}
    <details class="numbers">
      <summary>All ${parts.length} parts</summary>
      ${table(["Measure", ...PART_COLUMNS], rows)}
    </details>
  </article>`;
}
