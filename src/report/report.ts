import type { AnalyzeSettings } from "../analysis/options.js";
import type { Analysis } from "../analysis/results.js";
import type { Content } from "../formats/writing.js";
import { contextOf } from "./figures/context.js";
import { drawFigures } from "./figures/sections.js";
import { REPORT_FILE } from "./layout.js";
import { reportPage } from "./page/page.js";
import { packPayload } from "./payload/payload.js";
import { renderFigures } from "./render.js";

/** The page, and each figure as Vega-Lite, SVG and PNG, keyed by their paths in the output folder. */
export async function reportFiles(
  analysis: Analysis,
  settings: AnalyzeSettings,
): Promise<Record<string, Content>> {
  const context = contextOf(analysis, settings);
  const { scatters, sections } = drawFigures(context);
  const files: Record<string, Content> = {};
  for (const { name, spec, svg, png } of await renderFigures([
    ...scatters,
    ...sections.flatMap(({ cards }) => cards.flat()),
  ])) {
    files[`figures/${name}.vl.json`] = JSON.stringify(spec);
    files[`figures/${name}.svg`] = svg;
    files[`figures/${name}.png`] = png;
  }
  const printed = scatters.map(({ name }) => name);
  files[REPORT_FILE] = await reportPage(context, sections, await packPayload(context, sections), printed);
  return files;
}
