import { figureLayers } from "../../analysis/projections.js";
import { syntheticNotice } from "../figures/caveats.js";
import type { Context } from "../figures/context.js";
import type { Section } from "../figures/sections.js";
import { Blocks } from "./blocks.js";
import { packClouds } from "./clouds.js";
import { type BlockId, type Index, INDEX_BLOCK } from "./format.js";
import { Gallery, type PictureCounts } from "./pictures.js";
import { TraceBlocks } from "./traces.js";

export interface Payload {
  blocks: Blocks;
  index: Index;
  /** The block of each figure, by its name. */
  figures: Map<string, BlockId>;
  pictures: PictureCounts;
}

/** Pictures fill the data up to this many bytes, which with the script and the text keeps a page under 30 MB. */
const MOST_BYTES = 27e6;

/** They get this much however large the rest is. */
const LEAST_FOR_PICTURES = 4e6;

export async function packPayload(context: Context, sections: readonly Section[]): Promise<Payload> {
  const { checkpoints, layers, settings } = context;
  const [blocks, gallery] = [new Blocks(), new Gallery()];
  const figures = new Map(
    sections.flatMap(({ cards }) => cards.flat()).map((figure) => [figure.name, blocks.json(figure)]),
  );
  const clouds = packClouds(context, await TraceBlocks.pack(context, gallery, blocks), blocks);
  const printed = figureLayers(checkpoints[0], settings);
  const index: Index = {
    layers,
    layer: printed[Math.floor(printed.length / 2)],
    notices: syntheticNotice(checkpoints),
    clouds: clouds.map((cloud) => ({ set: cloud.set, title: cloud.title, block: blocks.json(cloud) })),
  };
  blocks.json(index, INDEX_BLOCK);
  const pictures = await gallery.pack(blocks, Math.max(LEAST_FOR_PICTURES, MOST_BYTES - blocks.size));
  return { blocks, index, figures, pictures };
}
