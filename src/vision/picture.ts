import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import type { Sharp } from "sharp";
import { InputError, messageOf } from "../errors.js";
import { LARGEST } from "../largest.js";
import { byteSize, counted } from "../progress.js";
import { refusePointer } from "../text.js";

export interface Size {
  height: number;
  width: number;
}

/** Bytes of red, green and blue, row by row. */
export interface Picture extends Size {
  data: Uint8Array;
}

/** A file that cannot be shown to a model, though others may be. */
export class UnreadableImage extends InputError {}

/** Drawings such as SVG are left out: how they look depends on the machine's fonts. */
const FORMATS = ["png", "jpeg", "webp", "gif", "tiff", "heif"];

/** As it looks: turned as its EXIF says, with white behind what is transparent. */
export function readPicture(path: string): Promise<Picture> {
  return withImage(path, async (image) => {
    const { data, info } = await image
      .toColourspace("srgb")
      .ensureAlpha()
      .raw()
      .toBuffer({ resolveWithObject: true });
    // Rounded as Pillow does; libvips truncates.
    const opaque = new Uint8Array(info.width * info.height * 3);
    for (let from = 0, to = 0; to < opaque.length; from += 4) {
      const alpha = data[from + 3];
      for (let channel = 0; channel < 3; channel++)
        opaque[to++] = (data[from + channel] * alpha + 255 * (255 - alpha) + 127) / 255;
    }
    return { data: opaque, height: info.height, width: info.width };
  });
}

/** A small PNG of a picture, for showing to people. */
export function thumbnailOf(path: string): Promise<Buffer> {
  return withImage(path, (image) =>
    image
      .flatten({ background: "white" })
      .resize(480, 480, { fit: "inside", withoutEnlargement: true })
      .png({ palette: true, colours: 64, effort: 1 })
      .toBuffer(),
  );
}

/** Opens an image within the limits on size, or throws `UnreadableImage`. */
export async function withImage<Result>(
  path: string,
  use: (image: Sharp) => Promise<Result>,
): Promise<Result> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile())
    throw new UnreadableImage(
      `the image ${basename(path)} is missing; --image-root names the images' folder`,
    );
  const tooLarge = (limit: string): UnreadableImage =>
    new UnreadableImage(`the image ${basename(path)} is over ${limit}; save a smaller copy`);
  if (stats.size > LARGEST.imageFile) throw tooLarge(byteSize(LARGEST.imageFile));
  const { default: sharp } = await import("sharp");
  try {
    const bytes = await readFile(path);
    refusePointer(`the image ${basename(path)}`, bytes);
    // Pillow, through which these models saw their training images, applies no colour profile.
    const image = sharp(bytes, {
      autoOrient: true,
      ignoreIcc: true,
      failOn: "truncated",
      limitInputPixels: false,
    });
    const { format, width, height } = await image.metadata();
    if (!FORMATS.includes(format)) throw new Error(`it is ${format}`);
    if (width * height > LARGEST.pixels) throw tooLarge(counted(LARGEST.pixels, "pixel"));
    return await use(image);
  } catch (error) {
    if (error instanceof InputError) throw new UnreadableImage(error.message.replace(/\.$/, ""));
    throw new UnreadableImage(
      `the image ${basename(path)} cannot be read (${messageOf(error).trim()}); save it as PNG or JPEG`,
    );
  }
}

/** A part of a picture. Where it reaches beyond the edges, it is black. */
export function crop(picture: Picture, top: number, left: number, { height, width }: Size): Picture {
  const data = new Uint8Array(height * width * 3);
  const [from, to] = [Math.max(left, 0), Math.min(left + width, picture.width)];
  for (let row = Math.max(top, 0); from < to && row < Math.min(top + height, picture.height); row++) {
    const line = picture.data.subarray((row * picture.width + from) * 3, (row * picture.width + to) * 3);
    data.set(line, ((row - top) * width + from - left) * 3);
  }
  return { data, height, width };
}

/** Squares of `side` pixels, row by row. */
export function tilesOf(picture: Picture, side: number): Picture[] {
  const columns = picture.width / side;
  return Array.from({ length: (picture.height / side) * columns }, (_, tile) =>
    crop(picture, Math.floor(tile / columns) * side, (tile % columns) * side, square(side)),
  );
}

export function square(side: number): Size {
  return { height: side, width: side };
}
