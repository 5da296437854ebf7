import type { Vision } from "../architectures/architecture.js";
import type { Backend, Place } from "../graph/network.js";
import { readPicture, type Size } from "../vision/picture.js";
import { type Colours, type Layout, patchesOf } from "../vision/processor.js";
import { type Engine, floatsOf, openEngine, type Outputs } from "./engine.js";
import type { Model } from "./model.js";

/** What is known of an image file once it has been read. It is plain data. */
export interface ImageFile {
  path: string;
  /** Of the file's bytes and of the processor's settings. */
  digest: string;
  size: Size;
}

/** An image file, and how the model takes it in. */
export interface ShownImage extends ImageFile {
  layout: Layout;
  colours: Colours;
}

/** What a model reads. The images' features fill the first image tokens, in order. */
export interface Sequence {
  ids: readonly number[] | Int32Array;
  images: readonly ShownImage[];
}

export function fileOf({ path, digest, size }: ShownImage): ImageFile {
  return { path, digest, size };
}

/** A sequence as the first block takes it. See `Pass`. */
export interface Embedded {
  /** [tokens, hidden] */
  embeddings: Float32Array;
  places: Place[];
  additions: Float32Array[];
}

/** The place of the text token at `position`. */
export function textPlace(position: number): Place {
  return [position, position, position];
}

/** Turns sequences into embeddings. It loads the vision tower only when it meets an image. */
export class Embedder {
  #tower: Promise<Engine> | undefined;

  constructor(
    private readonly model: Model,
    private readonly backend: Backend,
  ) {}

  async embed(sequence: Sequence): Promise<Embedded> {
    const [ids, { images }] = [[...sequence.ids], sequence];
    const { architecture, weights } = this.model;
    const { hidden, vision } = architecture;
    const places = ids.map((_, position) => textPlace(position));
    const layers = [architecture.embed(weights, ids, places)];
    const slots =
      vision && images.length > 0 ? [...ids.keys()].filter((token) => ids[token] === vision.imageToken) : [];

    // A sequence that ends early may lack an image's last tokens, or all of them.
    for (const image of images) {
      if (!vision || slots.length === 0) break;
      const features = await this.#featuresOf(image, vision);
      const own = slots.splice(0, features[0].length / hidden);
      for (const [depth, values] of features.entries()) {
        layers[depth] ??= new Float32Array(ids.length * hidden);
        for (const [index, token] of own.entries()) {
          layers[depth].set(values.subarray(index * hidden, (index + 1) * hidden), token * hidden);
        }
      }
      const { grid } = image.layout;
      if (grid) {
        // The text goes on from the grid's longer side, not from its number of tokens.
        const [first] = own;
        const [start] = places[first];
        for (let index = 0; first + index < ids.length; index++) {
          places[first + index] =
            index < own.length
              ? [start, start + Math.floor(index / grid.width), start + (index % grid.width)]
              : textPlace(start + Math.max(grid.height, grid.width) + index - own.length);
        }
      }
    }
    return { embeddings: layers[0], places, additions: layers.slice(1) };
  }

  /** Frees the tower, which a later image loads again. */
  async release(): Promise<void> {
    const tower = this.#tower;
    this.#tower = undefined;
    await (await tower?.catch(() => undefined))?.release();
  }

  /** For each of the tower's outputs, [tokens, hidden]. */
  async #featuresOf({ path, layout, colours }: ShownImage, vision: Vision): Promise<Float32Array[]> {
    const {
      architecture: { hidden },
      weights,
    } = this.model;
    const width = 3 * vision.patch ** 2;
    const tower = await (this.#tower ??= openEngine(weights, this.backend, (net) => {
      const outputs = vision.encode(net, net.input("patches", "float32", [1, "tokens", width]));
      for (const [depth, features] of outputs.entries()) net.output(`features_${depth}`, features);
    }));

    const views: Outputs[] = [];
    for (const view of layout.views(await readPicture(path))) {
      const { data, places } = patchesOf(view, vision.patch, vision.merge, colours);
      const pass = { length: places.length, starts: [0], capacity: 0, places, additions: [] };
      views.push(await tower.run(pass, { patches: { data, dims: [1, places.length, width] } }));
    }

    const perView = views[0].features_0.size / hidden;
    const order = layout.order ?? [...Array(views.length * perView).keys()];
    const separator =
      vision.separator === undefined
        ? []
        : weights.values(weights.parameter(vision.separator, [hidden], false).stored);
    return Object.keys(views[0]).map((_, depth) => {
      const features = new Float32Array(order.length * hidden);
      for (const [token, index] of order.entries()) {
        const start = (index % perView) * hidden;
        features.set(
          index < 0
            ? separator
            : floatsOf(views[Math.floor(index / perView)][`features_${depth}`]).subarray(
                start,
                start + hidden,
              ),
          token * hidden,
        );
      }
      return features;
    });
  }
}
