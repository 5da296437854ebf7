import type { AnalyzeSettings } from "../analysis/options.js";
import type { Analysis } from "../analysis/results.js";
import { tableNames } from "../analysis/tables.js";
import { version } from "../package.js";
import { syntheticNotice } from "./figure.js";
import { Html, html } from "./html.js";
import { checkpointTable, comparisons, omissions, probeTable } from "./provenance.js";
import type { RenderedFigure } from "./render.js";

export interface RenderedSection {
  heading: string;
  figures: RenderedFigure[];
  needs?: string;
}

const STYLE = `
  body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1120px; margin: 2rem auto; padding: 0 1rem; }
  h1 { margin-bottom: 0.25rem; }
  h2 { margin-top: 2.5rem; padding-top: 1rem; border-top: 1px solid #ddd; }
  p, li, figcaption { max-width: 52rem; }
  a { color: #0b5cad; }
  figure { margin: 1.5rem 0; }
  figure svg, figure img { max-width: 100%; height: auto; }
  figcaption, .quiet { color: #555; font-size: 0.9rem; }
  .notice { background: #fff4d6; border-left: 4px solid #e69f00; padding: 0.5rem 0.75rem; }
  .scroll { overflow-x: auto; }
  table { border-collapse: collapse; font-size: 0.9rem; }
  th, td { text-align: left; vertical-align: top; padding: 0.3rem 1.25rem 0.3rem 0; border-bottom: 1px solid #e4e4e4; }
  td:first-child { white-space: nowrap; }
  summary { cursor: pointer; }
`;

/** One page that needs no network, script or other file. */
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
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"
        />
        <link rel="icon" href="data:," />
        <title>${settings.title}</title>
        ${new Html(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <h1>${settings.title}</h1>
        <p class="quiet">Stepscope ${version}, seed ${settings.seed}. The numbers are in ${tables}.</p>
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
        }
      </body>
    </html>`.text;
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
