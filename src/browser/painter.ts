/** Charts this near the window are drawn, so that they are ready when they scroll in. */
const MARGIN = "200px";

/**
 * Calls `paint` with an element's width when it is stale and in sight, one call at a time. So a dragged slider never
 * queues work, and a page of forty charts pays for the two that show. `aria-busy` says whether it is stale.
 */
export class Painter {
  #visible = false;
  #stale = true;
  #painting = false;
  #width = 0;

  constructor(
    private readonly element: HTMLElement,
    private readonly paint: (width: number) => Promise<void>,
  ) {
    element.ariaBusy = "true";
    new IntersectionObserver(
      (entries) => {
        this.#visible = entries[entries.length - 1].isIntersecting;
        void this.#catchUp();
      },
      { rootMargin: MARGIN },
    ).observe(element);
    new ResizeObserver(() => {
      if (element.clientWidth > 0 && element.clientWidth !== this.#width) this.invalidate();
    }).observe(element);
  }

  invalidate(): void {
    this.#stale = true;
    this.element.ariaBusy = "true";
    void this.#catchUp();
  }

  async #catchUp(): Promise<void> {
    if (this.#painting) return;
    this.#painting = true;
    try {
      while (this.#stale && this.#visible && this.element.clientWidth > 0) {
        this.#stale = false;
        this.#width = this.element.clientWidth;
        await this.paint(this.#width);
      }
      this.element.ariaBusy = String(this.#stale);
    } catch (error) {
      // A chart that stayed as it was would pass for the one that was asked for.
      this.element.textContent = `This chart could not be drawn: ${String(error)}`;
      throw error;
    } finally {
      this.#painting = false;
    }
  }
}
