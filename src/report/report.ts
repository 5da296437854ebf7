import type { AnalyzeSettings } from "../analysis/options.js";
import type { Analysis } from "../analysis/results.js";
import type { Content } from "../formats/writing.js";
import { drawSections } from "./figures.js";
import { reportPage } from "./page.js";
import { renderFigures } from "./render.js";

export const REPORT_FILE = "report.html";

/** The page, and each figure as Vega-Lite, SVG and PNG, keyed by their paths in the output folder. */
export async function reportFiles(
  analysis: Analysis,
  settings: AnalyzeSettings,
): Promise<Record<string, Content>> {
  const sections = drawSections(analysis, settings);
  const figures = await renderFigures(sections.flatMap((section) => section.figures));
  const files: Record<string, Content> = {};
  for (const { name, spec, svg, png } of figures) {
    files[`figures/${name}.vl.json`] = JSON.stringify(spec);
    files[`figures/${name}.svg`] = svg;
    files[`figures/${name}.png`] = png;
  }
  const rendered = sections.map((section) => ({
    ...section,
    figures: figures.filter(({ name }) => section.figures.some((figure) => figure.name === name)),
  }));
  files[REPORT_FILE] = reportPage(analysis, rendered, settings);
  return files;
}
