import { type Html, html, table } from "../html.js";
import { latexTable } from "../tables/latex.js";
import type { Table } from "../tables/table.js";

export interface Pane {
  label: string;
  content: Html;
}

/** More choices than this are a menu, not a row of buttons. */
const MOST_BUTTONS = 5;

/** Panes of which one shows at a time. `id` is unique in the page, and `title` says what is chosen. */
export function switcher(id: string, title: string, panes: readonly Pane[], first = 0): Html {
  if (panes.length === 1) return panes[0].content;
  const flag = (name: string, index: number): string => (index === first ? name : "");
  const buttons = panes.map(
    ({ label }, index) =>
      html`<label
        ><input
          type="radio"
          name="${id}"
          value="${index}"
          autocomplete="off"
          ${flag("checked", index)}
        />${label}</label
      >`,
  );
  const options = panes.map(
    ({ label }, index) => html`<option value="${index}" ${flag("selected", index)}>${label}</option>`,
  );
  const control =
    panes.length > MOST_BUTTONS
      ? html`<label class="field"
          >${title}
          <select autocomplete="off">
            ${options}
          </select></label
        >`
      : html`<fieldset class="field">
          <legend>${title}</legend>
          <div class="choices">${buttons}</div>
        </fieldset>`;
  return html`<div class="switcher">
    ${control}
    ${panes.map(({ content }, index) => html`<div class="pane" ${index === first ? "" : "hidden"}>${content}</div>`)}
  </div>`;
}

export function latexLink(data: Table, text = "LaTeX"): Html {
  const url = `data:application/x-tex;base64,${Buffer.from(latexTable(data)).toString("base64")}`;
  return html`<a class="button" download="${data.name}.tex" href="${url}">${text}</a>`;
}

/** A table with its title, its notes and its download. `cellOf` may dress a cell up. */
export function tableFigure(
  data: Table,
  cellOf: (text: string, column: number) => Html | string = (text) => text,
): Html {
  const { name, title, notes, columns, rows } = data;
  return html`<figure id="table-${name}" class="numbers">
    ${table(
      columns,
      rows.map((cells) => cells.map(cellOf)),
    )}
    <figcaption>
      <span>${title}. ${notes.join(" ")}</span> <span class="downloads">${latexLink(data)}</span>
    </figcaption>
  </figure>`;
}
