import { digestOfFile } from "../../formats/digest.js";
import { isFileWithin } from "../../formats/within.js";
import { withImage } from "../../vision/picture.js";
import { chunks } from "../charts/figure.js";
import { blockId, type Blocks, ELEMENT_BYTES } from "./blocks.js";
import type { BlockId } from "./format.js";

/** The longest side in pixels, and WebP's quality, from best to smallest. */
const GRADES = [
  { side: 512, quality: 85 },
  { side: 384, quality: 60 },
  { side: 288, quality: 40 },
];

/** How many pictures are tried at a grade to tell whether all would fit. */
const TRIAL = 16;

export interface PictureCounts {
  shown: number;
  /** For want of room. */
  leftOut: number;
  unreadable: number;
}

/** The traces' pictures, of which the page takes as many as it has room for. */
export class Gallery {
  readonly #wanted = new Map<BlockId, { path: string; isKey: boolean }>();
  #absent = 0;

  /** Key pictures, a problem's own and a trace's last, go in before any other. */
  async add(store: string, path: string, isKey: boolean): Promise<BlockId> {
    if (!(await isFileWithin(store, path))) {
      this.#absent++;
      return blockId("");
    }
    const id = blockId(await digestOfFile(path));
    this.#wanted.set(id, { path, isKey: isKey || (this.#wanted.get(id)?.isKey ?? false) });
    return id;
  }

  /** Fills at most `room` bytes of the page. */
  async pack(blocks: Blocks, room: number): Promise<PictureCounts> {
    // By id within each kind, so that the first few are a fair sample and the order does not depend on timing.
    const queue = [...this.#wanted].sort(
      ([a, one], [b, other]) => Number(other.isKey) - Number(one.isKey) || (a < b ? -1 : 1),
    );
    const grade = await bestGrade(
      queue.map(([, { path }]) => path),
      room,
    );
    const counts = { shown: 0, unreadable: 0 };
    let left = room;
    for (const batch of chunks(queue, TRIAL)) {
      if (left <= 0) break;
      const urls = await Promise.all(batch.map(([, { path }]) => dataUrl(path, grade)));
      for (const [index, url] of urls.entries()) {
        left -= cost(url);
        if (url === null) counts.unreadable++;
        else if (left >= 0) {
          blocks.text(url, batch[index][0]);
          counts.shown++;
        }
      }
    }
    const { shown, unreadable } = counts;
    return { shown, leftOut: queue.length - shown - unreadable, unreadable: unreadable + this.#absent };
  }
}

async function bestGrade(paths: string[], room: number): Promise<(typeof GRADES)[number]> {
  const trial = paths.slice(0, TRIAL);
  for (const grade of GRADES.slice(0, -1)) {
    const urls = await Promise.all(trial.map((path) => dataUrl(path, grade)));
    const bytes = urls.reduce((sum, url) => sum + cost(url), 0);
    if (bytes * paths.length <= room * trial.length) return grade;
  }
  return GRADES[GRADES.length - 1];
}

function cost(url: string | null): number {
  return url === null ? 0 : url.length + ELEMENT_BYTES;
}

/** Null for a file that is not a picture: hours of analysis should not be lost to one. */
async function dataUrl(path: string, { side, quality }: (typeof GRADES)[number]): Promise<string | null> {
  const bytes = await withImage(path, (image) =>
    image
      .resize(side, side, { fit: "inside", withoutEnlargement: true })
      .flatten({ background: "white" })
      .webp({ quality, effort: 2 })
      .toBuffer(),
  ).catch(() => null);
  return bytes && `data:image/webp;base64,${bytes.toString("base64")}`;
}
