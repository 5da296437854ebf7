import { z } from "zod";
import { type Size, UnreadableImage } from "./picture.js";
import { type ImageProcessor, processorFields, towerSize } from "./processor.js";
import { resize } from "./resample.js";

const pixels = z.int().positive();

/** Qwen's: the whole image in one view, at nearly its own size. `patch` and `merge` are the tower's. */
export function nativeResolution(patch: number, merge: number): z.ZodType<ImageProcessor> {
  return processorFields
    .extend({
      patch_size: towerSize(patch).optional(),
      merge_size: z.literal(merge, "config.json gives another").optional(),
      /** In spite of their names, these are areas. */
      size: z.object({ shortest_edge: pixels.optional(), longest_edge: pixels.optional() }).default({}),
      min_pixels: pixels.optional(),
      max_pixels: pixels.optional(),
    })
    .transform((settings) => ({
      settings,
      layout(size) {
        const least = settings.min_pixels ?? settings.size.shortest_edge ?? 56 * 56;
        const most = settings.max_pixels ?? settings.size.longest_edge ?? 28 * 28 * 1280;
        const unit = patch * merge;
        const grid = gridWithin(size, unit, least, most);
        return {
          text: (token) => token.repeat(grid.height * grid.width),
          views: (picture) => [
            resize(picture, { height: grid.height * unit, width: grid.width * unit }, settings.resample),
          ],
          grid,
        };
      },
    }));
}

/** The size in whole `unit`s that is nearest to the image's and has an area within bounds. */
function gridWithin({ height, width }: Size, unit: number, least: number, most: number): Size {
  if (Math.max(height, width) > 200 * Math.min(height, width)) {
    throw new UnreadableImage(
      "an image is over 200 times as long as it is wide, which the model does not take",
    );
  }
  const both = (units: (side: number) => number): Size => ({ height: units(height), width: units(width) });
  const nearest = both((side) => roundHalfToEven(side / unit));
  const area = nearest.height * nearest.width * unit * unit;
  if (area > most)
    return both((side) => Math.max(1, Math.floor(side / Math.sqrt((height * width) / most) / unit)));
  if (area < least) return both((side) => Math.ceil((side * Math.sqrt(least / (height * width))) / unit));
  return nearest;
}

/** Python's `round`. */
function roundHalfToEven(value: number): number {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}
