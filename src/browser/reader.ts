import { html, render, type TemplateResult } from "lit-html";
import type { Member, Point, TraceText } from "../report/payload/format.js";
import { choices } from "./controls.js";
import { element } from "./dom.js";
import { picture } from "./picture.js";
import { factsOf, placed, readTrace } from "./point.js";
import { diagramPlaces } from "./segments.js";
import { typeset, verbatim } from "./typeset.js";

/** The panel that shows a whole trace. It is not modal: the chart beside it stays in use. */
export class Reader {
  readonly #panel = Object.assign(element("aside", "reader"), {
    hidden: true,
    tabIndex: -1,
    ariaLabel: "Trace",
  });
  #opener: Element | null = null;
  #isVerbatim = false;

  constructor() {
    document.body.append(this.#panel);
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !this.#panel.hidden) this.#close();
    });
  }

  async open(member: Member, name: string, point?: Point): Promise<void> {
    const trace = await readTrace(member, name);
    const panel = this.#panel;
    const show = (isVerbatim: boolean): void => {
      this.#isVerbatim = isVerbatim;
      const { text, span } = placed(trace, point);
      const forms = [false, true].map((form) => ({
        label: form ? "As the model read it" : "Typeset",
        chosen: form === isVerbatim,
        choose: () => {
          show(form);
        },
      }));
      const content = html`<header>
          <h2>${name} <span class="quiet">in ${member.checkpoint}</span></h2>
          <button
            type="button"
            @click=${() => {
              this.#close();
            }}
          >
            Close
          </button>
          ${point ? html`<p class="quiet">${factsOf(point)}</p>` : ""}
          ${text === "" ? "" : choices("Text", "radio", forms)}
        </header>
        <div class="body" tabindex="0">
          ${text === "" ? html`<p class="quiet">The store does not hold this trace's text.</p>` : ""}
          ${trace && (isVerbatim ? verbatim(text, span) : typesetTrace(trace, point))}
          ${trace && fields(trace)}
        </div>`;
      render(content, panel);
      panel.hidden = false;
      const body = panel.querySelector(".body");
      const marked = panel.querySelector<HTMLElement>(".marked");
      body?.scrollTo(0, marked ? marked.offsetTop - body.clientHeight / 2 : 0);
    };
    if (!panel.contains(document.activeElement)) this.#opener = document.activeElement;
    show(this.#isVerbatim);
    if (!panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
  }

  #close(): void {
    this.#panel.hidden = true;
    if (this.#opener instanceof HTMLElement) this.#opener.focus({ preventScroll: true });
  }
}

function typesetTrace(
  { question, prompt, response, pictures }: TraceText,
  point: Point | undefined,
): TemplateResult {
  const parts = typeset(response ?? "", point?.span);
  const drawn = pictures.filter(({ step }) => step !== null);
  const places = diagramPlaces(
    parts.map(({ segment }) => segment),
    drawn,
  );
  const solution = parts.flatMap(({ node }, index) => [
    node,
    ...drawn.filter((_, diagram) => places[diagram] === index).map(picture),
  ]);
  const isInPrompt = (point?.span?.[1] ?? 1) <= 0;
  // prettier-ignore
  return html`${isInPrompt ? html`<p class="notice">The token is in the prompt. “As the model read it” shows it.</p>` : ""}
    <h3>Question</h3>
    <div class="prose">${typeset(question ?? prompt ?? "").map(({ node }) => node)}</div>
    ${pictures.filter(({ step }) => step === null).map(picture)}
    <h3>Response</h3>
    <div class="prose">${solution}</div>`;
}

function fields({ labels }: TraceText): TemplateResult | string {
  if (labels.length === 0) return "";
  return html`<h3>Fields</h3>
    <dl class="terms">
      ${labels.map(
        ([name, value]) =>
          html`<dt>${name}</dt>
            <dd>${value}</dd>`,
      )}
    </dl>`;
}
