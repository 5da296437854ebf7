import type { Projection } from "../analysis/projections.js";
import type { Figure } from "../report/charts/figure.js";
import {
  axisTitles,
  type Dot,
  greyFirst,
  METHOD_CAVEATS,
  METHOD_NAMES,
  type ScatterContent,
  scatterPanel,
  type Stop,
} from "../report/charts/scatter.js";
import { type Cloud, GRID, type Member, type View } from "../report/payload/format.js";
import { readBytes } from "./blocks.js";

/** What the user has chosen to see. */
export interface Selection {
  cloud: Cloud;
  members: Member[];
  method: Projection["method"];
  /** A place in the cloud's legends. */
  legend: number;
  layer: number;
  trace: string | null;
}

/** A point, by its place among the chosen members and among that member's points. */
export interface Address {
  member: number;
  point: number;
}

/** One checkpoint's panel. */
export interface Scene {
  member: Member;
  view: View | undefined;
  texts: Record<keyof ScatterContent["texts"], string>;
  dots: (Dot & Address)[];
  stops: (Stop & Address)[];
}

const STOP_SUFFIXES: Partial<Record<string, string>> = { step: "", step_code: "c" };

export function scenesOf(selection: Selection): Promise<Scene[]> {
  const { cloud, members, method, legend, layer, trace } = selection;
  const { domain } = cloud.legends[legend];
  const scenes = members.map(async (member, place): Promise<Scene> => {
    const { checkpoint, points, classes, views } = member;
    const view = views
      .filter((each) => each.method === method)
      .sort((a, b) => Math.abs(a.layer - layer) - Math.abs(b.layer - layer))
      .at(0);
    const [xs, ys] = view ? await coordinatesOf(view) : [[], []];
    const dots = xs.map((x, point) => ({
      x,
      y: ys[point],
      class: domain[classes[legend][point]],
      member: place,
      point,
    }));
    const stops = dots
      .filter(({ point }) => points[point].trace === trace)
      .map((dot) => {
        const { row, token, site, step, label } = points[dot.point];
        const suffix = STOP_SUFFIXES[site ?? ""];
        // Imported rows may have no token, and be in any order.
        const order = token ?? (step === null ? row : 2 * step + Number(site === "step_code"));
        return { ...dot, order, text: suffix === undefined ? (label ?? "") : `${step ?? ""}${suffix}` };
      });
    const texts = {
      title: view ? `${checkpoint}, layer ${view.layer}` : checkpoint,
      note: noteOn(selection, member, view, stops.length),
      ...axisTitles(view ?? {}),
    };
    return { member, view, texts, dots: greyFirst(dots, cloud.legends[legend]), stops };
  });
  return Promise.all(scenes);
}

function noteOn(
  { method, layer, trace }: Selection,
  { extracted }: Member,
  view: View | undefined,
  stops: number,
): string {
  if (view?.layer !== layer)
    return `Layer ${layer} has no ${METHOD_NAMES[method]}${view ? "; this is the nearest" : ""}.`;
  if (trace !== null && stops === 0) return "The trace has no point here.";
  // A space holds the line open, so that the panel stays still.
  return layer === 0 && extracted ? "The embedding, before any context." : " ";
}

async function coordinatesOf({ block, ranges }: View): Promise<number[][]> {
  const bytes = new DataView(await readBytes(block));
  const count = bytes.byteLength / 4;
  return ranges.map(([low, high], axis) =>
    Array.from(
      { length: count },
      (_, point) => low + ((high - low) * bytes.getUint16(2 * (axis * count + point), true)) / GRID,
    ),
  );
}

/** The chart of a selection, with each panel's content as `contentOf` gives it, but no table. */
export function figureOf(
  { cloud, members, method, legend, trace }: Selection,
  notices: readonly string[],
  contentOf: (
    place: number,
  ) => Omit<ScatterContent, "count" | "trace"> & Pick<NonNullable<ScatterContent["trace"]>, "stops">,
): Figure {
  const joined = cloud.set === "markers";
  const panels = members.map(({ points }, place) => {
    const { stops, ...content } = contentOf(place);
    return scatterPanel(
      { ...content, count: points.length, ...(trace !== null && { trace: { stops, joined } }) },
      cloud.legends[legend],
      1.5,
    );
  });
  const path = joined
    ? "The line is the path of trace %; 2c is step 2's code."
    : "The large points are those of trace %.";
  return {
    name: `${cloud.set}-${method}`,
    title: `${cloud.title}, by ${METHOD_NAMES[method]}`,
    caption: cloud.caption,
    caveats: [
      ...notices,
      ...cloud.caveats,
      `${cloud.sample} ${METHOD_CAVEATS[method]}`,
      ...(trace === null ? [] : [path.split("%").join(trace)]),
    ],
    groups: [panels],
    size:
      members.length > 2 ? { width: 240, height: 240, columns: 4 } : { width: 320, height: 320, columns: 2 },
    legend: cloud.legends[legend].domain,
    table: { columns: [], rows: [] },
  };
}

/** The chart as it stands, with its data, for a download. */
export async function snapshotOf(selection: Selection, notices: readonly string[]): Promise<Figure> {
  const scenes = await scenesOf(selection);
  const figure = figureOf(selection, notices, (place) => {
    const { texts, dots, stops } = scenes[place];
    return { texts, dots: { values: dots }, stops: { values: stops } };
  });
  const rows = scenes.flatMap(({ member: { checkpoint, points }, view, dots }) =>
    dots
      .map(({ point, x, y, class: colour }) => ({
        ...points[point],
        checkpoint,
        layer: view?.layer,
        method: selection.method,
        colour,
        x,
        y,
      }))
      .sort((a, b) => a.row - b.row),
  );
  const columns = [
    "checkpoint",
    "layer",
    "method",
    "row",
    "trace",
    "site",
    "step",
    "token",
    "text",
    "category",
    "label",
    "colour",
    "x",
    "y",
  ];
  return {
    ...figure,
    name: `${figure.name}-layer-${scenes[0].view?.layer ?? selection.layer}`,
    table: { columns, rows },
  };
}
