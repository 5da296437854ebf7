import { render, type TemplateResult } from "lit-html";
import { element } from "./dom.js";

const tooltip = Object.assign(element("div", "tooltip"), { role: "status", hidden: true });
const ring = Object.assign(element("div", "ring"), { hidden: true });
document.body.append(ring, tooltip);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") hideTooltip();
});

/** In pixels, between the tooltip and both its mark and the window's edge. */
const GAP = 12;

/** Rings a place in a chart, and shows `content` beside it, inside the window. */
export function showTooltip(
  chart: HTMLElement,
  spot: { x: number; y: number },
  content: TemplateResult,
): void {
  render(content, tooltip);
  tooltip.hidden = ring.hidden = false;
  const { left, top } = chart.getBoundingClientRect();
  const [x, y] = [left + spot.x, top + spot.y];
  const { clientWidth, clientHeight } = document.documentElement;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const place = (target: HTMLElement, across: number, down: number): void => {
    target.style.translate = `${scrollX + across}px ${scrollY + down}px`;
  };
  place(ring, x, y);
  place(
    tooltip,
    Math.max(GAP, Math.min(x + GAP, clientWidth - width - GAP)),
    y + 2 * GAP + height > clientHeight ? y - GAP - height : y + GAP,
  );
}

export function hideTooltip(): void {
  tooltip.hidden = ring.hidden = true;
}
