import { html, type TemplateResult } from "lit-html";
import type { Picture } from "../report/payload/format.js";
import { readText } from "./blocks.js";

/** A problem's picture or a step's diagram, with its name; or where to find it, if the page had no room. */
export function picture({ step, file, block }: Picture): TemplateResult {
  const url = readText(block);
  const title = step === null ? "The problem's picture" : `Step ${step}'s diagram`;
  return url === undefined
    ? html`<p class="quiet picture">${title} is not in this page. In the store it is ${file}.</p>`
    : html`<figure class="picture">
        <img alt="" src=${url} />
        <figcaption>${title}</figcaption>
      </figure>`;
}
