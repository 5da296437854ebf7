import { parse, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";

/** A mark's datum, and its middle in pixels from the top left of the chart. */
export interface Spot<Datum> {
  datum: Datum;
  x: number;
  y: number;
}

interface SceneItem {
  x?: number;
  y?: number;
  width?: number;
  height?: number;
  defined?: boolean;
  datum?: object;
  items?: SceneMark[];
}

interface SceneMark {
  marktype: string;
  role: string;
  items: SceneItem[];
}

/** A pointer this near, in pixels, is on a mark. */
const REACH = 14;

/** Nothing is drawn until it runs. Without a container it is for export. */
export function createView(
  spec: TopLevelSpec,
  container?: HTMLElement,
  renderer: "svg" | "canvas" = "svg",
): View {
  const runtime = parse(compile(spec).spec);
  return new View(runtime, container ? { container, renderer } : { renderer: "none" });
}

/** Every drawn mark whose datum has the field `key`. */
export function spots<Datum>(view: View, key: keyof Datum & string): Spot<Datum>[] {
  const found: Spot<Datum>[] = [];
  const visit = ({ marktype, role, items }: SceneMark, left: number, top: number): void => {
    for (const { x = 0, y = 0, width = 0, height = 0, defined = true, datum, items: inner = [] } of items) {
      if (marktype === "group") for (const mark of inner) visit(mark, left + x, top + y);
      else if (
        role === "mark" &&
        ["symbol", "line", "rect"].includes(marktype) &&
        defined &&
        datum &&
        key in datum
      )
        found.push({ datum: datum as Datum, x: left + x + width / 2, y: top + y + height / 2 });
    }
  };
  const [left, top] = view.origin();
  const padding = view.padding() as { left: number; top: number };
  visit((view.scenegraph() as unknown as { root: SceneMark }).root, left + padding.left, top + padding.top);
  return found;
}

/** The spot under the pointer; of equals, the one on top. */
export function nearest<Datum>(
  all: readonly Spot<Datum>[],
  { clientX, clientY }: MouseEvent,
  chart: HTMLElement,
): Spot<Datum> | undefined {
  const { left, top } = chart.getBoundingClientRect();
  let [best, least]: [Spot<Datum> | undefined, number] = [undefined, REACH];
  for (const spot of all) {
    const distance = Math.hypot(spot.x - clientX + left, spot.y - clientY + top);
    if (distance <= least) [best, least] = [spot, distance];
  }
  return best;
}
