import { z } from "zod";
import { crop, type Size, square, tilesOf } from "./picture.js";
import { type ImageProcessor, processorFields, towerSize } from "./processor.js";
import { resize } from "./resample.js";

/** LLaVA-NeXT's: a thumbnail, and then tiles of the image padded to one of `pinpoints`, each [height, width]. */
export function anyResolution(side: number, patch: number, pinpoints: number[][]): z.ZodType<ImageProcessor> {
  const across = Math.floor(side / patch);
  return processorFields
    .extend({
      size: z.union([
        z.object({ shortest_edge: towerSize(side) }),
        z.object({ height: towerSize(side), width: towerSize(side) }),
      ]),
      crop_size: z.object({ height: towerSize(side), width: towerSize(side) }),
      image_grid_pinpoints: z
        .unknown()
        .optional()
        .refine(
          (own) => own === undefined || JSON.stringify(own) === JSON.stringify(pinpoints),
          "config.json gives others",
        ),
    })
    .transform((settings) => ({
      settings,
      layout(size) {
        const canvas = bestCanvas(size, pinpoints);
        const order = [
          ...Array(across * across).keys(),
          ...stitched(size, { height: canvas.height / side, width: canvas.width / side }, across),
        ];
        return {
          text: (token) => token.repeat(order.length),
          order,
          views(picture) {
            const fitted = resize(picture, fittedInto(canvas, size), settings.resample);
            const padded = crop(
              fitted,
              -((canvas.height - fitted.height) >> 1),
              -((canvas.width - fitted.width) >> 1),
              canvas,
            );
            return [resize(picture, square(side), settings.resample), ...tilesOf(padded, side)];
          },
        };
      },
    }));
}

/** The one that keeps most of the image's pixels, and then the smallest. */
function bestCanvas(size: Size, pinpoints: number[][]): Size {
  const ranked = pinpoints.map(([height, width]) => {
    const scale = Math.min(width / size.width, height / size.height);
    return {
      height,
      width,
      kept: Math.min(
        Math.trunc(size.width * scale) * Math.trunc(size.height * scale),
        size.width * size.height,
      ),
    };
  });
  return ranked.sort((a, b) => b.kept - a.kept || a.height * a.width - b.height * b.width)[0];
}

function fittedInto(canvas: Size, { height, width }: Size): Size {
  const [down, across] = [canvas.height / height, canvas.width / width];
  return across < down
    ? { height: Math.min(Math.ceil(height * across), canvas.height), width: canvas.width }
    : { height: canvas.height, width: Math.min(Math.ceil(width * down), canvas.width) };
}

/** The tiles' features as one grid without its padding, and a separator after each row. The thumbnail's come before. */
function stitched(size: Size, tiles: Size, across: number): number[] {
  const [height, width] = [tiles.height * across, tiles.width * across];
  const margin = (whole: number, filled: number): number =>
    (whole - Math.trunc(Number(filled.toFixed(7)))) >> 1;
  const wide = size.width / size.height > width / height;
  const top = wide ? margin(height, size.height * (width / size.width)) : 0;
  const left = wide ? 0 : margin(width, size.width * (height / size.height));
  const order: number[] = [];
  for (let row = top; row < height - top; row++) {
    for (let column = left; column < width - left; column++) {
      const view = 1 + Math.floor(row / across) * tiles.width + Math.floor(column / across);
      order.push((view * across + (row % across)) * across + (column % across));
    }
    order.push(-1);
  }
  return order;
}
