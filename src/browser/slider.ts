import { one } from "./dom.js";

/** The layer that all charts share. */
export class LayerSlider {
  layer = 0;
  readonly #input = one(document, "#layer") as HTMLInputElement;
  readonly #listeners: (() => void)[] = [];

  constructor(private readonly layers: readonly number[]) {
    this.#input.addEventListener("input", () => {
      this.choose(layers[this.#input.valueAsNumber]);
    });
    // The user may have moved it while the page was loading.
    this.choose(layers[this.#input.valueAsNumber]);
  }

  choose(layer: number): void {
    this.layer = layer;
    this.#input.value = String(this.layers.indexOf(layer));
    this.#input.setAttribute("aria-valuetext", `Layer ${layer}`);
    one(document, ".slider output").textContent = String(layer);
    for (const listener of this.#listeners) listener();
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }
}
