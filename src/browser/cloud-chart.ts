import type { View } from "vega";
import { compose } from "../report/charts/figure.js";
import type { ScatterContent } from "../report/charts/scatter.js";
import { createView, type Spot, spots } from "./chart.js";
import { type Address, figureOf, scenesOf, type Selection } from "./scene.js";

const TEXTS = ["title", "note", "x", "y"] as const;

/** The explorer's chart. A new layer changes only its data and signals, which is several times faster than a new chart. */
export class CloudChart {
  /** What is on the screen, which the places of `spots` refer to. */
  shown: Selection | undefined;
  #view: View | undefined;
  #key = "";
  #spots: Spot<Address>[] | undefined;

  constructor(
    private readonly element: HTMLElement,
    private readonly notices: readonly string[],
  ) {}

  async draw(selection: Selection, width: number): Promise<void> {
    const scenes = await scenesOf(selection);
    const { cloud, members, method, legend, trace } = selection;
    const key = JSON.stringify([
      cloud.set,
      members.map(({ checkpoint }) => checkpoint),
      method,
      legend,
      trace,
      width,
    ]);
    const signals = Object.fromEntries(
      scenes.flatMap(({ texts }, place) => TEXTS.map((name) => [signalName(name, place), texts[name]])),
    );
    if (!this.#view || key !== this.#key) {
      const figure = figureOf(selection, this.notices, (place) => ({
        texts: Object.fromEntries(
          TEXTS.map((name) => [name, { signal: signalName(name, place) }]),
        ) as ScatterContent["texts"],
        dots: { name: `dots${place}` },
        stops: { name: `stops${place}` },
      }));
      this.#view?.finalize();
      // The height is held while there is no canvas, so that the page does not jump.
      this.element.style.minHeight = `${this.element.offsetHeight}px`;
      this.#view = createView(compose(figure, width, signals), this.element, "canvas");
      this.#key = key;
    }
    const view = this.#view;
    for (const [name, value] of Object.entries(signals)) view.signal(name, value);
    scenes.forEach(({ dots, stops }, place) => {
      view.data(`dots${place}`, dots);
      if (trace !== null) view.data(`stops${place}`, stops);
    });
    await view.runAsync();
    this.element.style.minHeight = "";
    this.element.role = "application";
    this.element.ariaLabel = `${cloud.title}: ${scenes.map(({ texts }) => texts.title).join("; ")}`;
    this.shown = selection;
    this.#spots = undefined;
  }

  get spots(): Spot<Address>[] {
    return this.#view ? (this.#spots ??= spots<Address>(this.#view, "point")) : [];
  }
}

function signalName(text: (typeof TEXTS)[number], place: number): string {
  return `panel${place}_${text}`;
}
