import type { AnalyzeSettings } from "../analysis/options.js";
import type { Analysis } from "../analysis/results.js";
import { tableNames } from "../analysis/tables.js";
import { version } from "../package.js";
import { syntheticNotice } from "./figure.js";
import { Html, html } from "./html.js";
import { checkpointTable, comparisons, omissions, probeTable } from "./provenance.js";
import type { RenderedFigure } from "./render.js";
import { pageShell } from "./shell.js";

export interface RenderedSection {
  heading: string;
  figures: RenderedFigure[];
  needs?: string;
}

export function reportPage(
  analysis: Analysis,
  sections: readonly RenderedSection[],
  settings: AnalyzeSettings,
): string {
  const { checkpoints } = analysis;
  const left = omissions(checkpoints);
  const tables = tableNames(settings).map(
    (name, index) => html`${index > 0 ? ", " : ""}<a href="${name}">${name}</a>`,
  );
  return pageShell(
    settings.title,
    html`<p class="quiet">Stepscope ${version}, seed ${settings.seed}. The numbers are in ${tables}.</p>
      ${syntheticNotice(checkpoints).map((notice) => html`<p class="notice">${notice}</p>`)}
      ${comparisons(checkpoints).map((sentence) => html`<p>${sentence}</p>`)}
      <p>
        Figures are numbered as in the GeoMathCode paper and measured as it measures them: on raw states,
        without intervals, and without controls for a token's identity or position.
      </p>
      ${sections.map(section)}
      <h2>What was run</h2>
      ${checkpointTable(checkpoints)}
      ${
        left.length > 0
          ? html`<h3>Left out or noticed</h3>
              <ul>
                ${left}
              </ul>`
          : ""
      }
      ${
        settings.only.includes("probes")
          ? html`<h3>Probes</h3>
              ${probeTable(analysis)}`
          : ""
      }`,
  );
}

function section({ heading, figures, needs }: RenderedSection): Html | string {
  if (figures.length > 0)
    return html`<h2>${heading}</h2>
      ${figures.map(figure)}`;
  return needs === undefined
    ? ""
    : html`<h2>${heading}</h2>
        <p class="quiet">Not drawn. ${needs}</p>`;
}

function figure({ name, title, caption, svg, png, width }: RenderedFigure): Html {
  // Thousands of points weigh far more as SVG than as pixels. Vega has escaped the SVG's text.
  const picture =
    svg.length <= png.length * 2
      ? new Html(svg)
      : html`<img alt="${title}" width="${width}" src="data:image/png;base64,${png.toString("base64")}" />`;
  const links = [
    ["svg", "SVG"],
    ["png", "PNG"],
    ["vl.json", "Vega-Lite"],
  ].map(([extension, format]) => html` · <a href="figures/${name}.${extension}">${format}</a>`);
  return html`<figure id="${name}">
    ${picture}
    <figcaption>${caption}${links}</figcaption>
  </figure>`;
}
