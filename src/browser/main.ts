import { type Index, INDEX_BLOCK } from "../report/payload/format.js";
import { readJson } from "./blocks.js";
import { one } from "./dom.js";
import { Explorer } from "./explorer.js";
import { mountFigure } from "./figure.js";
import { LayerSlider } from "./slider.js";

for (const switcher of document.querySelectorAll(".switcher")) {
  switcher.firstElementChild?.addEventListener("change", ({ target }) => {
    switcher.querySelectorAll<HTMLElement>(":scope > .pane").forEach((pane, index) => {
      pane.hidden = String(index) !== (target as HTMLInputElement).value;
    });
  });
}

void readJson<Index>(INDEX_BLOCK).then((index) => {
  const slider = new LayerSlider(index.layers);
  if (index.clouds.length > 0) new Explorer(one(document, "#explorer"), index, slider).start();
  for (const figure of document.querySelectorAll<HTMLElement>("[data-figure]")) mountFigure(figure, slider);
});
