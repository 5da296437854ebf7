import { html, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";

export interface Option {
  label: string;
  chosen: boolean;
  choose: () => void;
}

/** A row of radio buttons or of check boxes; nothing where there is no choice. */
export function choices(
  title: string,
  type: "radio" | "checkbox",
  options: readonly Option[],
): TemplateResult | string {
  if (options.length < 2) return "";
  return html`<fieldset class="field">
    <legend>${title}</legend>
    <div class="choices">
      ${options.map(({ label, chosen, choose }) => html`<label><input type=${type} name=${title} .checked=${live(chosen)} @change=${choose} />${label}</label>`)}
    </div>
  </fieldset>`;
}

export function menu(title: string, options: readonly Option[]): TemplateResult {
  const change = ({ target }: Event): void => {
    options[(target as HTMLSelectElement).selectedIndex].choose();
  };
  return html`<label class="field">
    <span>${title}</span>
    <select aria-label=${title} @change=${change}>
      ${options.map(({ label, chosen }) => html`<option .selected=${live(chosen)}>${label}</option>`)}
    </select>
  </label>`;
}
