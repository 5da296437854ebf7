import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import type { Picture, Size } from "./picture.js";

/** How a model takes in an image of some size. */
export interface Layout {
  /** What replaces the image token in the prompt. It holds that token once for each of the image's features. */
  text(token: string): string;
  /** The pictures that go through the tower, one at a time. */
  views(picture: Picture): Picture[];
  /** Where the model places an image's tokens by row and column, their grid. */
  grid?: Size;
  /** For each token, its index among all the views' features, or −1 for the tower's separator. By default all in order. */
  order?: number[];
}

/** A family's image preprocessing, as its checkpoint sets it. */
export interface ImageProcessor {
  settings: Colours;
  layout(size: Size): Layout;
}

/** What the processors of all families have. Each adds its own class's defaults. */
export const processorFields = z.object({
  do_resize: z.literal(true, NOT_IMPLEMENTED).default(true),
  do_rescale: z.boolean().default(true),
  rescale_factor: z
    .number()
    .positive()
    .default(1 / 255),
  do_normalize: z.boolean().default(true),
  resample: z.literal([1, 2, 3], `${NOT_IMPLEMENTED} filter`).default(3),
  image_mean: z.array(z.number()).length(3).default([0.48145466, 0.4578275, 0.40821073]),
  image_std: z.array(z.number().positive()).length(3).default([0.26862954, 0.26130258, 0.27577711]),
});

export type Colours = z.output<typeof processorFields>;

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Qwen's processors have these older names for the parts of `size`, and prefer them. */
const OLDER_NAMES = { shortest_edge: "min_pixels", longest_edge: "max_pixels" };

/** A checkpoint's settings with the user's changes. A change to one part of `size` leaves its other parts. */
export function withChanges(own: Fields, changes: Fields): Fields {
  const { size } = changes;
  if (!isFields(size)) return { ...own, ...changes };
  const outranked = Object.entries(OLDER_NAMES).flatMap(([part, older]) => (part in size ? older : []));
  const kept = Object.fromEntries(Object.entries(own).filter(([key]) => !outranked.includes(key)));
  return { ...kept, ...changes, size: { ...(isFields(own.size) && own.size), ...size } };
}

/** The first of `changes` that a processor with these `settings` did not take, such as "size.height". */
export function unknownSetting(changes: Fields, settings: Fields): string | undefined {
  for (const [key, change] of Object.entries(changes)) {
    if (!(key in settings)) return key;
    const taken = settings[key];
    const part = isFields(change) && isFields(taken) ? unknownSetting(change, taken) : undefined;
    if (part !== undefined) return `${key}.${part}`;
  }
  return undefined;
}

/** A processor's size, which must be the one that the tower's config gives. */
export function towerSize(side: number): z.ZodLiteral<number> {
  return z.literal(side, `config.json gives the tower images of ${side} pixels`);
}

/** A view as the tower takes it. */
export interface Patches {
  /** [patches, 3 · side²] */
  data: Float32Array;
  places: [number, number, number][];
}

/**
 * Cuts a view into normalised patches. Those of each `merge` × `merge` square come together, whatever order a
 * family's own code uses, so that merging them into one token is only a reshape.
 */
export function patchesOf(view: Picture, side: number, merge: number, colours: Colours): Patches {
  const places: Patches["places"] = [];
  for (let top = 0; top < Math.floor(view.height / side); top += merge) {
    for (let left = 0; left < Math.floor(view.width / side); left += merge) {
      for (let inner = 0; inner < merge * merge; inner++)
        places.push([0, top + Math.floor(inner / merge), left + (inner % merge)]);
    }
  }
  const levels = [0, 1, 2].map((channel) =>
    Float32Array.from({ length: 256 }, (_, byte) => {
      const value = colours.do_rescale ? byte * colours.rescale_factor : byte;
      return colours.do_normalize
        ? (value - colours.image_mean[channel]) / colours.image_std[channel]
        : value;
    }),
  );
  const data = new Float32Array(places.length * 3 * side * side);
  let written = 0;
  for (const [, row, column] of places) {
    for (const [channel, level] of levels.entries()) {
      for (let y = row * side; y < (row + 1) * side; y++) {
        const start = (y * view.width + column * side) * 3 + channel;
        for (let x = 0; x < side; x++) data[written++] = level[view.data[start + 3 * x]];
      }
    }
  }
  return { data, places };
}
