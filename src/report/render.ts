import { createRequire } from "node:module";
import { renderAsync } from "@resvg/resvg-js";
import { type Font, openSync } from "fontkit";
import pMap from "p-map";
import * as vega from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { compose, type Figure, PNG_ZOOM, svgOf } from "./charts/figure.js";

export interface RenderedFigure {
  name: string;
  spec: TopLevelSpec;
  svg: string;
  png: Buffer;
}

/** Bundled, since a cluster node may have no fonts. Arimo has Arial's widths, so an SVG fits with either. */
const [REGULAR, BOLD] = ["400Regular", "700Bold"].map((weight) =>
  createRequire(import.meta.url).resolve(`@expo-google-fonts/arimo/${weight}/Arimo_${weight}.ttf`),
);

/** A large figure's pixels take 50 MB, and a training run has dozens. */
const IMAGES_AT_ONCE = 4;

interface TextItem {
  fontSize?: number;
  fontWeight?: string | number;
}

export async function renderFigures(figures: readonly Figure[]): Promise<RenderedFigure[]> {
  const drawn: Omit<RenderedFigure, "png">[] = [];
  const { textMetrics } = vega as unknown as {
    textMetrics: { width: (item: TextItem, text: unknown) => number };
  };
  const estimate = textMetrics.width;
  // Without a canvas Vega guesses the width of text, far too high.
  textMetrics.width = textMeasurer();
  try {
    for (const figure of figures) {
      const spec = compose(figure);
      const view = new vega.View(vega.parse(compile(spec).spec), { renderer: "none" });
      drawn.push({ name: figure.name, spec, svg: await svgOf(view) });
      view.finalize();
    }
  } finally {
    textMetrics.width = estimate;
  }
  return pMap(drawn, async (figure) => ({ ...figure, png: await rasterize(figure.svg) }), {
    concurrency: IMAGES_AT_ONCE,
  });
}

function textMeasurer(): (item: TextItem, text: unknown) => number {
  const [regular, bold] = [REGULAR, BOLD].map((file) => openSync(file) as Font);
  return ({ fontSize = 11, fontWeight }, text) => {
    const font = fontWeight === "bold" ? bold : regular;
    // A glyph that the font lacks comes from another, and may be a full em wide.
    const widths = font
      .glyphsForString(String(text))
      .map(({ id, advanceWidth }) => (id === 0 ? 1 : advanceWidth / font.unitsPerEm));
    return fontSize * widths.reduce((a, b) => a + b, 0);
  };
}

async function rasterize(svg: string): Promise<Buffer> {
  const font = { fontFiles: [REGULAR, BOLD], defaultFontFamily: "Arimo" };
  const image = await renderAsync(svg, { font, fitTo: { mode: "zoom", value: PNG_ZOOM }, logLevel: "off" });
  return image.asPng();
}
