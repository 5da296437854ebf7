import { z } from "zod";
import { type Size, square, tilesOf } from "./picture.js";
import { type ImageProcessor, processorFields, towerSize } from "./processor.js";
import { resize } from "./resample.js";

/** InternVL's: the image stretched over the grid of tiles that is nearest to its shape, and then a thumbnail. */
export function dynamicTiles(side: number, tokensPerTile: number): z.ZodType<ImageProcessor> {
  return processorFields
    .extend({
      size: z.object({ height: towerSize(side), width: towerSize(side) }),
      // No crop_to_patches: checkpoints say false, and InternVL's processor tiles whatever they say.
      min_patches: z.int().positive().default(1),
      max_patches: z.int().positive().default(12),
    })
    .transform((settings) => ({
      settings,
      layout(size) {
        const grid = nearestGrid(size, side, settings.min_patches, settings.max_patches);
        const tiles = grid.height * grid.width;
        return {
          text: (token) => `<img>${token.repeat(tokensPerTile * (tiles > 1 ? tiles + 1 : 1))}</img>`,
          views: (picture) => [
            ...tilesOf(
              resize(picture, { height: grid.height * side, width: grid.width * side }, settings.resample),
              side,
            ),
            ...(tiles > 1 ? [resize(picture, square(side), settings.resample)] : []),
          ],
        };
      },
    }));
}

/** Of two grids that are equally near, the larger wins if the image has over half its pixels. */
function nearestGrid({ height, width }: Size, side: number, fewest: number, most: number): Size {
  let best = square(1);
  let bestGap = Infinity;
  for (let tiles = fewest; tiles <= most; tiles++) {
    for (let columns = 1; columns <= tiles; columns++) {
      if (tiles % columns !== 0) continue;
      const gap = Math.abs(width / height - columns / (tiles / columns));
      if (gap < bestGap || (gap === bestGap && height * width > 0.5 * side * side * tiles)) {
        [best, bestGap] = [{ height: tiles / columns, width: columns }, gap];
      }
    }
  }
  return best;
}
