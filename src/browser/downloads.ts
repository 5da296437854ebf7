import { html, type TemplateResult } from "lit-html";
import { csv } from "../formats/csv.js";
import { compose, type Figure, PNG_ZOOM, svgOf } from "../report/charts/figure.js";
import { createView } from "./chart.js";

const FORMATS = ["svg", "png", "csv"] as const;

/** Buttons that save a figure as it is laid out for print, whatever the window's width. */
export function downloadButtons(figureOf: () => Promise<Figure>): TemplateResult[] {
  const save = async (format: (typeof FORMATS)[number]): Promise<void> => {
    const figure = await figureOf();
    const href = URL.createObjectURL(await contentOf(figure, format));
    Object.assign(document.createElement("a"), { href, download: `${figure.name}.${format}` }).click();
    // The browser reads it after this returns, and says nothing when it has.
    setTimeout(() => {
      URL.revokeObjectURL(href);
    }, 60_000);
  };
  return FORMATS.map(
    (format) =>
      html`<button
        type="button"
        aria-label="Download as ${format.toUpperCase()}"
        @click=${() => save(format)}
      >
        ${format.toUpperCase()}
      </button>`,
  );
}

async function contentOf(figure: Figure, format: (typeof FORMATS)[number]): Promise<Blob> {
  if (format === "csv")
    return new Blob([...csv(figure.table.columns, [figure.table.rows])], { type: "text/csv" });
  const view = createView(compose(figure));
  try {
    if (format === "svg") return new Blob([await svgOf(view)], { type: "image/svg+xml" });
    const canvas = await view.toCanvas(PNG_ZOOM);
    const png = await new Promise<Blob | null>((resolve) => {
      canvas.toBlob(resolve);
    });
    if (!png) throw new Error("The chart is too large for a PNG in this browser.");
    return png;
  } finally {
    view.finalize();
  }
}
