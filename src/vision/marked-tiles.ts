import { z } from "zod";
import { type Size, square, tilesOf } from "./picture.js";
import { type ImageProcessor, processorFields, towerSize } from "./processor.js";
import { resize } from "./resample.js";

const AROUND = "<fake_token_around_image>";

/** SmolVLM's: tiles, each after a token that names its row and column, and then the whole image. */
export function markedTiles(side: number, tokensPerTile: number): z.ZodType<ImageProcessor> {
  const { resample, image_mean: mean, image_std: deviation } = processorFields.shape;
  return processorFields
    .extend({
      resample: resample.default(1),
      image_mean: mean.default([0.5, 0.5, 0.5]),
      image_std: deviation.default([0.5, 0.5, 0.5]),
      size: z.object({ longest_edge: z.int().positive().max(4096) }),
      max_image_size: z.object({ longest_edge: towerSize(side) }),
      do_image_splitting: z.boolean().default(true),
    })
    .transform((settings) => ({
      settings,
      layout(size) {
        const longest = settings.size.longest_edge;
        const scaled = withLongSide(
          size,
          () => longest,
          (short) => Math.max(1, short + (short % 2)),
        );
        const whole = (pixels: number): number => Math.ceil(pixels / side) * side;
        const canvas = settings.do_image_splitting
          ? withLongSide(scaled, whole, (short) => whole(Math.max(1, short)))
          : square(side);
        const tiled = canvas.height > side || canvas.width > side;
        return {
          text(token) {
            const features = token.repeat(tokensPerTile);
            const rows = Array.from({ length: canvas.height / side }, (_, row) =>
              Array.from(
                { length: canvas.width / side },
                (_, column) => `${AROUND}<row_${row + 1}_col_${column + 1}>${features}`,
              ).join(""),
            );
            return `${tiled ? `${rows.join("\n")}\n\n` : ""}${AROUND}<global-img>${features}${AROUND}`;
          },
          views(picture) {
            const stretched = resize(resize(picture, scaled, settings.resample), canvas, settings.resample);
            return [
              ...(tiled ? tilesOf(stretched, side) : []),
              resize(stretched, square(side), settings.resample),
            ];
          },
        };
      },
    }));
}

/** Changes the long side, and rounds the short side that would keep the shape. */
function withLongSide(
  { height, width }: Size,
  long: (side: number) => number,
  round: (side: number) => number,
): Size {
  const shape = width / height;
  return width >= height
    ? { width: long(width), height: round(Math.trunc(long(width) / shape)) }
    : { height: long(height), width: round(Math.trunc(long(height) * shape)) };
}
