import type { View } from "vega";
import type { TopLevelSpec } from "vega-lite";
import { THEME } from "./theme.js";

/** A view inside a figure. It has no width of its own, so that it can fit any window. */
export type Panel = Extract<TopLevelSpec, { vconcat: unknown }>["vconcat"][number];
export type Layer = Extract<Panel, { layer: unknown }>["layer"][number];
export type Encoding = NonNullable<Extract<TopLevelSpec, { mark: unknown }>["encoding"]>;

/** A chart before it is laid out. It is plain data, which the page carries and the static files are drawn from. */
export interface Figure {
  /** The stem of its files. */
  name: string;
  title: string;
  /** How to read it. */
  caption: string;
  /** Drawn under the title, so that they travel with the image. */
  caveats: string[];
  /** Each group starts a new row of panels. */
  groups: Panel[][];
  /** A panel's size in print, in pixels, and how many share a row there. */
  size: { width: number; height: number; columns: number };
  /** The legend's entries, for their number and length. */
  legend: string[];
  /** What it draws, for its CSV. */
  table: { columns: string[]; rows: object[] };
}

/** The signal that holds the page's chosen layer. It is null in print. */
export const LAYER_SIGNAL = "chosenLayer";

/** 288 dots an inch at the size of the SVG. */
export const PNG_ZOOM = 3;

/** In pixels: a panel's axis; that and the gap to its neighbour; and a legend's entry without its words. */
const AXIS = 50;
const GUTTER = AXIS + THEME.concat.spacing;
const SWATCH = 44;
/** The mean letter's width, for each pixel of font size. */
const LETTER = 0.52;
const LEAST_PRINT_WIDTH = 560;

/** Lays a figure out for a window of `available` pixels, or for print. `signals` are those that its panels name. */
export function compose(
  figure: Figure,
  available?: number,
  signals: Record<string, unknown> = {},
): TopLevelSpec {
  const { title, caption, caveats, groups, size, legend } = figure;
  const longest = Math.max(...groups.map((group) => group.length));
  const inPrint = Math.min(size.columns, longest);
  const total =
    (available ?? Math.max(LEAST_PRINT_WIDTH, inPrint * (size.width + GUTTER))) - 2 * THEME.padding;
  const fitting = Math.max(1, Math.floor(total / (0.85 * size.width + GUTTER)));
  // Four panels where three fit make two rows of two.
  const columns = available === undefined ? inPrint : Math.ceil(longest / Math.ceil(longest / fitting));
  const width =
    available === undefined ? size.width : Math.min(1.5 * size.width, Math.floor(total / columns) - GUTTER);
  const height = Math.round(size.height * (size.height === size.width ? width / size.width : 1));

  // The legend starts where the first panel's axis ends.
  const room = total - AXIS;
  const labelLimit = Math.min(260, room - SWATCH);
  const entry =
    SWATCH + Math.min(labelLimit, 12 * LETTER * Math.max(0, ...legend.map(({ length }) => length)));
  const legendRows = Math.ceil(legend.length / Math.max(1, Math.floor(room / entry)));
  return {
    $schema: "https://vega.github.io/schema/vega-lite/v6.json",
    description: caption,
    title: {
      text: lines(title, total / (15 * 1.1 * LETTER)),
      ...(caveats.length > 0 && {
        subtitle: caveats.flatMap((caveat) => lines(caveat, total / (11 * LETTER))),
      }),
      anchor: "start",
      frame: "bounds",
      fontSize: 15,
      offset: 12,
      limit: 0,
    },
    params: Object.entries({ [LAYER_SIGNAL]: null, ...signals }).map(([name, value]) => ({ name, value })),
    vconcat: groups.flatMap((group) => chunks(group, columns)).map((hconcat) => ({ hconcat })),
    config: {
      ...THEME,
      view: {
        ...THEME.view,
        continuousWidth: width,
        discreteWidth: width,
        continuousHeight: height,
        discreteHeight: height,
      },
      title: { ...THEME.title, limit: width + 30 },
      legend: {
        ...THEME.legend,
        labelLimit,
        titleLimit: room,
        columns: Math.ceil(legend.length / legendRows) || 1,
      },
    },
  };
}

/** A token or a label may hold a control character, which XML forbids. */
export async function svgOf(view: View): Promise<string> {
  return (await view.toSVG()).replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");
}

/** Runs of at most `size` items. */
export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, run) =>
    items.slice(run * size, (run + 1) * size),
  );
}

/** Vega does not wrap text. */
function lines(text: string, letters: number): string[] {
  const most = Math.max(1, Math.floor(letters));
  return text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{1,${most}}`, "gu")) ?? [""];
}
