import { html, render, type TemplateResult } from "lit-html";
import type { View } from "vega";
import type { Reading } from "../report/charts/curves.js";
import { compose, type Figure, LAYER_SIGNAL } from "../report/charts/figure.js";
import { readJson } from "./blocks.js";
import { createView, nearest, type Spot, spots } from "./chart.js";
import { one } from "./dom.js";
import { downloadButtons } from "./downloads.js";
import { Painter } from "./painter.js";
import type { LayerSlider } from "./slider.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** Draws a chart of values by layer. It marks the slider's layer, and a click on it moves the slider. */
export function mountFigure(element: HTMLElement, slider: LayerSlider): void {
  const chart = one(element, ".chart");
  // Vega marks the objects that it is given, and a download should have them as they were.
  const read = async (): Promise<Figure> =>
    structuredClone(await readJson<Figure>(element.dataset.figure ?? ""));
  render(downloadButtons(read), one(element, ".downloads"));

  let drawn: { view: View; width: number; readings?: Spot<Reading>[] } | undefined;
  const painter = new Painter(chart, async (width) => {
    if (drawn?.width !== width) {
      const figure = await read();
      drawn?.view.finalize();
      drawn = { view: createView(compose(figure, width), chart), width };
    }
    await drawn.view.signal(LAYER_SIGNAL, slider.layer).runAsync();
    drawn.readings = undefined;
  });
  slider.onChange(() => {
    painter.invalidate();
  });

  const pointedAt = (event: MouseEvent): Spot<Reading> | undefined =>
    drawn && nearest((drawn.readings ??= spots<Reading>(drawn.view, "series")), event, chart);
  chart.addEventListener("pointermove", (event) => {
    const spot = pointedAt(event);
    if (spot) showTooltip(chart, spot, describe(spot.datum));
    else hideTooltip();
  });
  chart.addEventListener("pointerleave", hideTooltip);
  chart.addEventListener("click", (event) => {
    const spot = pointedAt(event);
    if (spot) slider.choose(spot.datum.layer);
  });
}

function describe({ series, layer, value, low, high, n, flagged }: Reading): TemplateResult {
  const [middle, from, to] = [value, low, high].map((number) =>
    number?.toLocaleString("en", { maximumSignificantDigits: 4 }),
  );
  return html`<p class="quiet">${series} · layer ${layer}</p>
    <p>
      <b>${middle}</b>${low === null ? "" : ` [${from ?? ""}, ${to ?? ""}]`}, n =
      ${n.toLocaleString("en")}${flagged ? "; did not converge" : ""}
    </p>`;
}
