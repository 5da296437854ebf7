import { readFile } from "node:fs/promises";
import { tableNames } from "../../analysis/tables.js";
import { groupBy } from "../../numerics/sampling.js";
import { packagePath, version } from "../../package.js";
import { syntheticNotice } from "../figures/caveats.js";
import type { Choice, Context } from "../figures/context.js";
import { needs, type Section } from "../figures/sections.js";
import { type Html, html } from "../html.js";
import type { Payload } from "../payload/payload.js";
import { comparisons } from "../provenance.js";
import { pageShell } from "../shell.js";
import { symbolTables } from "../tables/symbols.js";
import { claimsSection } from "./claims.js";
import { methodsSection } from "./methods.js";
import { switcher, tableFigure } from "./parts.js";

/** A part of the page. One with no `label` is not in the menu. */
interface Part {
  id: string;
  label?: string;
  heading: string;
  content: Html;
}

/** The words and tables are in the markup; the script draws the charts. `printed` names the projections' files. */
export async function reportPage(
  context: Context,
  sections: readonly Section[],
  payload: Payload,
  printed: string[],
): Promise<string> {
  const { analysis, settings, checkpoints } = context;
  const parts: Part[] = [
    ...(analysis.claims.length > 0
      ? [{ id: "claims", label: "Claims", heading: "The six claims", content: claimsSection(context) }]
      : []),
    explorerPart(context, payload, printed),
    ...sections.flatMap((section) => figurePart(context, section, payload)),
    {
      id: "methods",
      label: "Methods",
      heading: "Methods",
      content: methodsSection(context, payload.pictures),
    },
  ];
  const [script, style] = await Promise.all(
    ["js", "css"].map((kind) => readFile(packagePath(`dist/browser/main.${kind}`), "utf8")),
  );
  return pageShell(
    settings.title,
    html`<p class="quiet">
        Stepscope ${version}, seed ${settings.seed}. The numbers are in
        ${links(tableNames(settings), (name) => name)}.
      </p>
      ${syntheticNotice(checkpoints).map((notice) => html`<p class="notice">${notice}</p>`)}
      <noscript
        ><p class="notice">
          The charts need JavaScript. Each is also a file in the folder figures.
        </p></noscript
      >
      ${designs(context)} ${toolbar(parts, payload)}
      ${parts.map(
        ({ id, heading, content }) =>
          html`<section id="${id}">
            <h2>${heading}</h2>
            ${content}
          </section>`,
      )}
      ${payload.blocks.elements()}`,
    { script, style },
  );
}

function links(names: readonly string[], pathOf: (name: string) => string): Html[] {
  return names.map((name, index) => html`${index > 0 ? ", " : ""}<a href="${pathOf(name)}">${name}</a>`);
}

/** How each checkpoint compares with the base. Those of which the same is true share a sentence. */
function designs({ checkpoints }: Context): Html[] {
  const [base, ...others] = checkpoints;
  const alike = groupBy(others, (other) => comparisons([base, { ...other, name: "" }])[0]);
  return [...alike.values()].map((members) => {
    const name =
      members.length === 1 ? members[0].name : `each of ${members.map((member) => member.name).join(", ")}`;
    return html`<p>${comparisons([base, { ...members[0], name }])}</p>`;
  });
}

function toolbar(parts: readonly Part[], { index: { layers, layer } }: Payload): Html {
  return html`<div class="toolbar">
    <div class="slider">
      <label for="layer">Layer</label> <output for="layer">${layer}</output>
      <input
        id="layer"
        type="range"
        min="0"
        max="${layers.length - 1}"
        value="${layers.indexOf(layer)}"
        autocomplete="off"
      />
    </div>
    <nav aria-label="Sections">
      ${parts.map(({ id, label }) => (label === undefined ? "" : html`<a href="#${id}">${label}</a>`))}
    </nav>
  </div>`;
}

function explorerPart({ settings }: Context, { index }: Payload, printed: string[]): Part {
  const part = { id: "states", heading: "Figures 2 and 5: the states" };
  if (index.clouds.length === 0)
    return {
      ...part,
      content: notDrawn(needs(settings, "projections", "five or more rows that differ from each other")),
    };
  return {
    ...part,
    label: "States",
    content: html`<div id="explorer"></div>
      <p class="quiet">
        For print, with several layers side by side: ${links(printed, (name) => `figures/${name}.svg`)}.
      </p>`,
  };
}

function figurePart(
  context: Context,
  { cards, needs: lack, label, ...part }: Section,
  { figures }: Payload,
): Part[] {
  const chart = ({ name, caption }: Choice): Html =>
    html`<figure id="${name}" data-figure="${figures.get(name) ?? ""}">
      <div class="chart"></div>
      <figcaption><span>${caption}</span> <span class="downloads"></span></figcaption>
    </figure>`;
  const tables = part.id === "symbols" ? symbolTables(context) : [];
  const content = [
    ...(tables.length > 0
      ? [
          switcher(
            "symbol-table",
            "Table",
            tables.map((data) => ({ label: data.label, content: tableFigure(data) })),
          ),
        ]
      : []),
    ...cards.map((card) =>
      switcher(
        `${card[0].name}-choice`,
        "Chart",
        card.map((figure) => ({ label: figure.label, content: chart(figure) })),
      ),
    ),
  ];
  if (content.length > 0) return [{ ...part, label, content: html`${content}` }];
  return lack === undefined ? [] : [{ ...part, content: notDrawn(lack) }];
}

function notDrawn(reason: string): Html {
  return html`<p class="quiet">Not drawn. ${reason}</p>`;
}
